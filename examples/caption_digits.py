"""A picture of several digits in, their names out. The translator's source is the picture, cut into strips."""

import argparse

import torch
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn

from salt_transformer import SaltConfig, SaltForConditionalGeneration

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--split", default="test", choices=["dev", "test"], help="choose settings on dev")
parser.add_argument("--steps", type=int, default=2000)
options = parser.parse_args()
torch.manual_seed(0)

digits = load_digits()
images, labels = torch.tensor(digits.images / 16).float(), torch.tensor(digits.target)  # (1797, 8, 8), from 0 to 1
dev, test, train = torch.randperm(len(images)).tensor_split([300, 600])  # no digit is drawn in two of them
held_out = dev if options.split == "dev" else test

WORDS = ["<pad>", "<s>", "</s>", "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
sizes = {"d_model": 64, "encoder_layers": 2, "decoder_layers": 1, "encoder_ffn_dim": 128, "decoder_ffn_dim": 128}
model = SaltForConditionalGeneration(SaltConfig(vocab_size=len(WORDS), **sizes))
project = nn.Linear(8 * 4, sizes["d_model"])


def draw(pool: Tensor, count: int, length: int) -> tuple[Tensor, Tensor]:
    """Pictures of `length` digits side by side, (count, 8, 8 * length), and their captions as ids."""
    chosen = pool[torch.randint(len(pool), (count, length))]
    captions = nn.functional.pad(labels[chosen] + WORDS.index("zero"), (0, 1), value=WORDS.index("</s>"))
    return torch.cat(images[chosen].unbind(1), dim=2), captions


def strips(pictures: Tensor) -> Tensor:
    """(batch, 8, width) -> (batch, width / 4, d_model). The model is not told where one digit ends."""
    pixels = (pictures.unfold(2, 4, 4).transpose(1, 2).flatten(2) - 0.3) / 0.4  # to a mean of 0 and a spread of 1
    return project(pixels) / sizes["d_model"] ** 0.5


def spell(ids: Tensor) -> str:
    return " ".join(WORDS[token] for token in ids if token >= WORDS.index("zero"))


optimizer = torch.optim.AdamW([*model.parameters(), *project.parameters()])
# The rate rises, then falls. Without the warm-up, the decoder learns to ignore the picture.
schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.002, options.steps)
for step in range(options.steps):
    pictures, captions = draw(train, 64, length=2 + step % 3)
    model(inputs_embeds=strips(pictures + 0.15 * torch.randn_like(pictures)), labels=captions).loss.backward()
    optimizer.step()
    schedule.step()
    optimizer.zero_grad()

baseline = LogisticRegression(max_iter=1000).fit(images[train].flatten(1), labels[train] + WORDS.index("zero"))
truths, ours, theirs = [], [], []
for length in (2, 3, 4):
    pictures, captions = draw(held_out, 200, length)
    truths += map(spell, captions)
    ours += map(spell, model.eval().generate(inputs_embeds=strips(pictures), max_new_tokens=8))
    theirs += (spell(baseline.predict(torch.stack(picture.split(8, dim=1)).flatten(1))) for picture in pictures)

print(*("".join(" .+#"[int(pixel * 3.99)] * 2 for pixel in row) for row in pictures[-1]), ours[-1], sep="\n")
for name, guessed in {"Transformer": ours, "Logistic regression, told where to cut": theirs}.items():
    exact = sum(guess == truth for guess, truth in zip(guessed, truths, strict=True))
    print(f"{name}: {exact / len(truths):.1%} of {len(truths)} captions")
