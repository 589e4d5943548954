"""A caption in, a picture out. As in DALL·E, a picture is a row of tokens, each a patch from a learnt codebook."""

import argparse

import torch
from matplotlib.figure import Figure
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits
from sklearn.svm import SVC
from torch import Tensor

from salt_transformer import SaltConfig, SaltForConditionalGeneration

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=1500)
parser.add_argument("--output", default="digits.png", help="for the grid of samples")
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()
torch.manual_seed(options.seed)

digits = load_digits()
images, labels = torch.tensor(digits.images / 16).float(), torch.tensor(digits.target)  # (1797, 8, 8), from 0 to 1
judged, train = torch.randperm(len(images)).tensor_split([600])  # the judge and the model share no picture

NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
CAPTIONS = ["draw the digit {}", "a picture of {}", "{} written by hand"]
WORDS = ["<pad>", "<s>", "</s>", *NAMES, *sorted({word for caption in CAPTIONS for word in caption.split()} - {"{}"})]
PATCHES = 128  # in the codebook. Their ids follow the words', in one vocabulary.

patches = images.view(-1, 4, 2, 4, 2).transpose(2, 3).reshape(-1, 16, 4)  # 16 patches of 2 by 2 pixels
codebook = KMeans(PATCHES, random_state=0).fit(patches[train].flatten(0, 1))
tokens = len(WORDS) + torch.tensor(codebook.predict(patches.flatten(0, 1))).long().view(-1, 16)


def paint(ids: Tensor) -> Tensor:
    """(batch, 16) -> (batch, 8, 8)"""
    pixels = torch.tensor(codebook.cluster_centers_).float()[ids - len(WORDS)]
    return pixels.view(-1, 4, 4, 2, 2).transpose(2, 3).reshape(-1, 8, 8)


def describe(wanted: Tensor) -> Tensor:
    """A caption for each digit, as ids."""
    captions = (CAPTIONS[torch.randint(len(CAPTIONS), ())].format(NAMES[digit]) for digit in wanted)
    return torch.tensor([[WORDS.index(word) for word in caption.split()] for caption in captions])


sizes = {"d_model": 64, "encoder_layers": 1, "decoder_layers": 2, "encoder_ffn_dim": 128, "decoder_ffn_dim": 128}
model = SaltForConditionalGeneration(SaltConfig(vocab_size=len(WORDS) + PATCHES, dropout=0.2, **sizes))
optimizer = torch.optim.AdamW(model.parameters())
schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.004, options.steps)
for _ in range(options.steps):
    chosen = train[torch.randint(len(train), (64,))]
    model(describe(labels[chosen]), labels=tokens[chosen]).loss.backward()
    optimizer.step()
    schedule.step()
    optimizer.zero_grad()

asked = torch.arange(10).repeat(100)
sampling = {"do_sample": True, "temperature": 0.8, "suppress_tokens": list(range(len(WORDS))), "max_new_tokens": 16}
drawn = model.eval().generate(describe(asked), **sampling)[:, 1:]  # without the start token
samples = paint(drawn)

figure = Figure((6, 3.9), layout="constrained")
for place, (axes, sample) in enumerate(zip(figure.subplots(6, 10).flat, samples, strict=False)):
    axes.imshow(sample.numpy(), cmap="gray_r", vmin=0, vmax=1)
    axes.set(xticks=[], yticks=[], title=NAMES[place] if place < 10 else "")
figure.savefig(options.output)

differences = (drawn[:, None] != tokens[train]).sum(-1).amin(1)  # patches, from the nearest training picture
print(f"Saved the first 60 samples as {options.output}. Of all {len(drawn)}, {len(drawn.unique(dim=0))} are distinct.")
print(f"{(differences == 0).sum()} copy a training picture, and {(differences <= 4).sum()} share 12 of its 16 patches.")
judge = SVC().fit(images[judged].flatten(1), labels[judged])
print(f"Real pictures read rightly by the judge: {judge.score(images[train].flatten(1), labels[train]):.1%}")
print(f"Samples read as the digit asked for: {judge.score(samples.flatten(1), asked):.1%}")
