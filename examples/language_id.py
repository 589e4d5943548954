"""Which of SALT's six languages is a sentence in? The encoder, a linear layer and the stock Trainer."""

import argparse
from tempfile import TemporaryDirectory

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from transformers import AutoTokenizer, Trainer, TrainingArguments, pipeline, set_seed

from salt_transformer import BUNDLED_MODEL, SaltConfig, SaltForSequenceClassification, load_corpus

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--data", default="salt")
parser.add_argument("--split", default="test", help="the split to score; choose settings on dev")
parser.add_argument("--steps", type=int, default=1000)
options = parser.parse_args()
set_seed(0)

corpus = load_corpus(options.data)
languages = corpus["train"].column_names
held_out = {text: language for language in languages for text in corpus[options.split][language] if text}
known = {text: language for language in languages for text in corpus["train"][language] if text}
known = {text: language for text, language in known.items() if text not in held_out}

tokenizer = AutoTokenizer.from_pretrained(BUNDLED_MODEL)
rows = [
    {"input_ids": ids, "label": languages.index(language)}
    for ids, language in zip(tokenizer(list(known)).input_ids, known.values(), strict=True)
]
sizes = {"vocab_size": len(tokenizer), "d_model": 64, "encoder_layers": 1, "encoder_ffn_dim": 128}
model = SaltForSequenceClassification(SaltConfig(**sizes, id2label=dict(enumerate(languages))))

with TemporaryDirectory() as folder:
    arguments = TrainingArguments(
        folder, max_steps=options.steps, per_device_train_batch_size=64, learning_rate=0.003, save_strategy="no"
    )
    Trainer(model, arguments, train_dataset=rows, processing_class=tokenizer).train()

classify = pipeline("text-classification", model=model, tokenizer=tokenizer)
baseline = make_pipeline(CountVectorizer(), MultinomialNB()).fit(list(known), list(known.values()))
guesses = {
    "Transformer": [result["label"] for result in classify(list(held_out), batch_size=64)],
    "Naive Bayes on words": baseline.predict(list(held_out)),
}
print("Oli otya?", classify("Oli otya?"))
for name, guessed in guesses.items():
    right = sum(guess == truth for guess, truth in zip(guessed, held_out.values(), strict=True))
    print(f"{name}: {right / len(held_out):.1%} of {len(held_out):,} sentences")
