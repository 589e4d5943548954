"""Give a trained model languages that it does not have. Every old token keeps its id and its embedding."""

import json
import logging
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from ...data.table import Table
from ...model.engine import language_tag
from ...model.modeling_salt import SaltPreTrainedModel
from ...model.tokenization_salt import SaltTokenizer
from .vocabulary import wrap

logger = logging.getLogger(__name__)

MOST_SUBWORDS = 1000  # for each language
FEWEST_USES = 5  # of a new character or subword in the text, or its embedding could not be learnt
LEAST_SAVING = 0.1  # the old vocabulary fits badly if new subwords save this share of the tokens
_FIRST_LETTER = 0x10000  # from here on, Unicode has no space and no surrogate


def add_languages(tokenizer: SaltTokenizer, table: Table, known: Sequence[str] = ()) -> SaltTokenizer:
    """A tokenizer with a tag for each new language of `table`, and subwords for those that need them.

    Args:
        known: Text in the old languages. It keeps its tokens, or the model would have to learn to read it again.
    """
    new = [language for language in table if language not in tokenizer.languages]
    if not new:
        return tokenizer
    backend = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    old_words = _count_words(backend, known)
    for language in new:
        words = _count_words(backend, table[language])
        extended = _with_subwords(backend, words, old_words)
        before, after = (_count_tokens(candidate, words) for candidate in (backend, extended))
        added = extended.get_vocab_size() - backend.get_vocab_size()
        if after <= (1 - LEAST_SAVING) * before:
            logger.info(
                "Added %s, with %d subwords that save %.0f%% of its tokens.",
                language,
                added,
                100 - 100 * after / before,
            )
            backend = extended
        else:
            logger.info("Added %s. The model's subwords fit it well enough.", language)
    return wrap(backend, [*tokenizer.languages, *new])


@torch.no_grad()
def grow_embedding(model: SaltPreTrainedModel, old: SaltTokenizer, new: SaltTokenizer) -> None:
    """A new tag starts as the mean of the old tags, and a new subword as the mean of the tokens that spelt it."""
    if len(new) == len(old):
        return
    weight = model.resize_token_embeddings(len(new), mean_resizing=False).weight
    tags = {language_tag(language) for language in new.languages}
    for index in range(len(old), len(new)):
        token = new.convert_ids_to_tokens(index)
        if token in tags:
            parts = [old.tag_id(language) for language in old.languages]
        else:
            parts = [part.id for part in old.backend_tokenizer.model.tokenize(token)]
        weight[index] = weight[parts].mean(0)


def _count_words(backend: Tokenizer, texts: Sequence[str]) -> Counter[str]:
    normalised = (backend.normalizer.normalize_str(text) for text in texts)
    return Counter(word for text in normalised for word, _ in backend.pre_tokenizer.pre_tokenize_str(text))


def _count_tokens(backend: Tokenizer, words: Counter[str]) -> int:
    return sum(len(backend.model.tokenize(word)) * count for word, count in words.items())


def _with_subwords(backend: Tokenizer, words: Counter[str], old_words: Counter[str]) -> Tokenizer:
    """Carry BPE on from where it stopped: new characters, then new merges that rank below all the old ones."""
    vocabulary = backend.get_vocab()
    merges = [tuple(merge) for merge in json.loads(backend.to_str())["model"]["merges"]]
    for character, count in sorted(Counter("".join(words.elements())).items()):
        if count >= FEWEST_USES:
            vocabulary.setdefault(character, len(vocabulary))
    so_far = models.BPE(vocabulary, merges, byte_fallback=True)

    # BPE merges letters, so each token so far is spelt as one letter. A byte can't be merged, and becomes a gap.
    tokens = {chr(_FIRST_LETTER + index): token for token, index in vocabulary.items()}
    spellings = {
        word: "".join(" " if t.value.startswith("<0x") else chr(_FIRST_LETTER + t.id) for t in so_far.tokenize(word))
        for word in words
    }
    letters = len(set("".join(spellings.values())) - {" "})
    learner = Tokenizer(models.BPE())
    learner.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    learner.train_from_iterator(
        (spellings[word] for word in words.elements()),
        trainers.BpeTrainer(vocab_size=letters + MOST_SUBWORDS, min_frequency=FEWEST_USES, show_progress=False),
    )
    taken = {pair for word in old_words for pair in pairwise(token.value for token in so_far.tokenize(word))}
    for pair in json.loads(learner.to_str())["model"]["merges"]:
        left, right = ("".join(tokens[letter] for letter in part) for part in pair)
        if (left, right) not in taken and left in vocabulary and right in vocabulary:
            merges.append((left, right))
            vocabulary.setdefault(left + right, len(vocabulary))

    extended = Tokenizer.from_str(backend.to_str())
    extended.model = models.BPE(vocabulary, list(dict.fromkeys(merges)), byte_fallback=True)
    return extended
