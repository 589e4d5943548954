"""Which digit is in a picture? The encoder reads patches of the picture in the place of tokens."""

import argparse

import torch
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn

from salt_transformer import SaltConfig, SaltForSequenceClassification

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--split", default="test", choices=["dev", "test"], help="choose settings on dev")
parser.add_argument("--steps", type=int, default=2000)
options = parser.parse_args()
torch.manual_seed(0)

digits = load_digits()
images, labels = torch.tensor(digits.images / 16).float(), torch.tensor(digits.target)  # (1797, 8, 8), from 0 to 1
dev, test, train = torch.randperm(len(images)).tensor_split([300, 600])
held_out = dev if options.split == "dev" else test

config = SaltConfig(vocab_size=3, d_model=64, encoder_layers=2, encoder_ffn_dim=128, dropout=0.1, num_labels=10)
model = SaltForSequenceClassification(config)
project = nn.Linear(16, config.d_model)  # does for a patch what the embedding does for a token


def patches(images: Tensor) -> Tensor:
    """(batch, 8, 8) -> (batch, 9, d_model): squares of 4 by 4 pixels, one every 2 pixels."""
    squares = images.unfold(1, 4, 2).unfold(2, 4, 2).reshape(len(images), 9, 16)
    return project(squares) / config.d_model**0.5  # the encoder scales its input up by as much


optimizer = torch.optim.AdamW([*model.parameters(), *project.parameters()], lr=0.003)
schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, options.steps)
for _ in range(options.steps):
    batch = train[torch.randint(len(train), (64,))]
    noisy = images[batch] + 0.15 * torch.randn(64, 8, 8)  # or 1,197 pictures are soon learnt by heart
    model(inputs_embeds=patches(noisy), labels=labels[batch]).loss.backward()
    optimizer.step()
    schedule.step()
    optimizer.zero_grad()

baseline = LogisticRegression(max_iter=1000).fit(images[train].flatten(1), labels[train])
guesses = {
    "Transformer": model.eval()(inputs_embeds=patches(images[held_out])).logits.argmax(1),
    "Logistic regression": torch.tensor(baseline.predict(images[held_out].flatten(1))),
}
for name, guessed in guesses.items():
    print(f"{name}: {(guessed == labels[held_out]).float().mean():.1%} of {len(held_out)} pictures")
