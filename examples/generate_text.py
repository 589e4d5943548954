"""Write Luganda, a token at a time. The decoder, without cross-attention, and the stock Trainer."""

import argparse
import math
from collections import Counter
from itertools import pairwise
from tempfile import TemporaryDirectory

import torch
from transformers import AutoTokenizer, DataCollatorForLanguageModeling, Trainer, TrainingArguments, pipeline, set_seed

from salt_transformer import BUNDLED_MODEL, SaltConfig, SaltForCausalLM, load_corpus

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--data", default="salt")
parser.add_argument("--split", default="test", help="the split to score; choose settings on dev")
parser.add_argument("--steps", type=int, default=1500)
options = parser.parse_args()
set_seed(0)

corpus = load_corpus(options.data)
texts = [text for text in corpus[options.split]["lug"] if text]
lessons = sorted(set(corpus["train"]["lug"]) - {*texts, "", None})
# Most of the bundled model's tokens are of other languages, so learn a vocabulary of the same kind for this one.
tokenizer = AutoTokenizer.from_pretrained(BUNDLED_MODEL).train_new_from_iterator(lessons, 1000)
held_out, known = tokenizer(texts).input_ids, tokenizer(lessons).input_ids

model = SaltForCausalLM(SaltConfig(vocab_size=len(tokenizer), d_model=128, decoder_layers=2, decoder_ffn_dim=384))
with TemporaryDirectory() as folder:
    arguments = TrainingArguments(
        folder,
        max_steps=options.steps,
        per_device_train_batch_size=64,
        train_sampling_strategy="group_by_length",
        learning_rate=0.005,
        warmup_steps=0.05,
        weight_decay=0.1,
        save_strategy="no",
    )
    collator = DataCollatorForLanguageModeling(tokenizer, mlm=False)
    Trainer(model, arguments, collator, [{"input_ids": ids} for ids in known]).train()

generate = pipeline("text-generation", model=model.eval(), tokenizer=tokenizer)
for prompt in ("Abaana", "Abalimi", "Gavumenti"):
    print(generate(prompt, max_new_tokens=40)[0]["generated_text"])

# The baseline looks back one token. Kneser-Ney smoothing takes a little from each count, for pairs never seen.
pairs = Counter(pair for ids in known for pair in pairwise(ids))
uses = Counter(first for first, _ in pairs.elements())
followers, leaders = (Counter(pair[side] for pair in pairs) for side in (0, 1))


def bigram(first: int, second: int, discount: float = 0.75) -> float:
    novel = (leaders[second] + 0.1) / (len(pairs) + 0.1 * len(tokenizer))
    seen = max(pairs[first, second] - discount, 0)
    return (seen + discount * followers[first] * novel) / uses[first] if uses[first] else novel


# Both predict every token but a sentence's first.
with torch.no_grad():
    rows = [torch.tensor([ids], device=model.device) for ids in held_out]
    ours = sum(model(row, labels=row, num_items_in_batch=1).loss.item() for row in rows)
theirs = [-math.log(bigram(*pair)) for ids in held_out for pair in pairwise(ids)]
for name, loss in {"Transformer": ours, "Kneser-Ney bigram": sum(theirs)}.items():
    print(f"{name}: perplexity {math.exp(loss / len(theirs)):.1f} over {len(theirs):,} tokens")
