"""The tokenizer and the model that a run starts from."""

from copy import copy

from transformers import set_seed

from ...engines.folders import ModelFolder, vocabulary_hash
from ...model.configuration_salt import SaltConfig
from ...model.detection import Detector
from ...model.modeling_salt import SaltPreTrainedModel
from ...model.tokenization_salt import SaltTokenizer
from ...model.wording import link_name
from ..objectives.objective import Objective
from ..preparing.new_languages import add_languages, grow_embedding
from ..preparing.vocabulary import sample_texts, train_tokenizer
from ..preparing.wording import learn_wording
from ..recipe import Recipe
from .base_model import Base

SPELLING_SENTENCES = 100_000  # of each language, for detection. A word that these lack may be taken for a name.


def starting_tokenizer(objective: Objective, recipe: Recipe, base: Base | None) -> SaltTokenizer:
    if base:
        known = [text for pairs in (objective.rehearsed or {}).values() for pair in pairs for text in pair]
        tokenizer = copy(add_languages(base.tokenizer, objective.table, known))
    else:
        tokenizer = train_tokenizer(sample_texts(objective.table), list(objective.table), recipe.vocab_size)
    texts = {
        language: sample_texts({language: column}, SPELLING_SENTENCES) for language, column in objective.table.items()
    }
    tokenizer.detector = Detector.learn(texts, base.tokenizer.detector if base else None)
    wording = base.tokenizer.wording if base else None
    # Where the base learnt from pairs that it has no counts of, those of the new pairs alone would mislead.
    taught = {link_name(*name.split("-")) for name in (base and base.model.config.directions) or ()}
    ways = [way for way in objective.directions if link_name(*way) not in taught or (wording and wording.knows(*way))]
    tokenizer.wording = learn_wording(objective.table, ways, wording)
    return tokenizer


def starting_model(
    objective: Objective, recipe: Recipe, tokenizer: SaltTokenizer, base: Base | None, resuming: bool = False
) -> SaltPreTrainedModel:
    """Its config tells of the base model's training, and not yet of this one. If `resuming`, any weights will do."""
    set_seed(recipe.seed)
    if base:
        grow_embedding(base.model, base.tokenizer, tokenizer)
        config = SaltConfig(**base.model.config.to_dict() | {"dropout": recipe.dropout, "use_cache": True})
    else:
        config = SaltConfig(
            vocab_size=len(tokenizer),
            d_model=recipe.d_model,
            encoder_layers=recipe.encoder_layers,
            decoder_layers=recipe.decoder_layers,
            encoder_attention_heads=recipe.attention_heads,
            decoder_attention_heads=recipe.attention_heads,
            encoder_ffn_dim=recipe.ffn_dim,
            decoder_ffn_dim=recipe.ffn_dim,
            dropout=recipe.dropout,
        )
    conventions = {**ModelFolder("bundled").config["conventions"], **(config.conventions or {})}
    config.conventions = {code: conventions[code] for code in tokenizer.languages if code in conventions}
    config.vocabulary_hash = vocabulary_hash(tokenizer.backend_tokenizer)
    model = objective.model_class(config)
    if base:
        model.load_state_dict(base.model.state_dict())
    if not resuming:
        objective.start(model, tokenizer, len(base.tokenizer) if base else 0)
    model.generation_config.update(num_beams=4, max_length=recipe.max_tokens + 1)
    return model
