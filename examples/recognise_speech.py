"""Speech in, words out. The translator's source is a row of log-mel frames, in place of tokens."""

import argparse
import random
import re
import shutil
import subprocess
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import soundfile
import soxr
import torch
import torch.nn.functional as F
from rapidfuzz.distance import Levenshtein
from tokenizers import SentencePieceBPETokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm, trange
from transformers import WhisperFeatureExtractor, set_seed

from salt_transformer import SaltConfig, SaltForConditionalGeneration

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", nargs="?", type=Path, help="of clips and transcripts. By default, espeak-ng speaks")
parser.add_argument("--column", help="of the transcripts. By default, the one with the most words")
parser.add_argument("--split", default="test", choices=["dev", "test"], help="choose settings on dev")
parser.add_argument("--clips", type=int, default=5000, help="how many espeak-ng makes to train on")
parser.add_argument("--steps", type=int, default=3000)
options = parser.parse_args()
set_seed(0)

Clip = tuple[Tensor, str]  # its frames, and its words
BANDS, WIDTH, LONGEST_SECONDS = 40, 128, 60
log_mel = WhisperFeatureExtractor(feature_size=BANDS)  # a formula, with no weights

# A sentence has one choice from each row. These are model-written.
GRAMMAR = [
    "the, my, our, your, that, every, this, her",
    ", , , young, old, tall, kind, new, busy, quiet",
    "farmer, teacher, doctor, nurse, driver, child, mother, father, sister, brother, student, leader, friend",
    "buys, sells, wants, needs, carries, finds, counts, brings, washes, takes, keeps, sees",
    "two, three, four, five, six, seven, eight, nine, ten, some, many, more",
    "goats, cows, books, bananas, chairs, eggs, baskets, shirts, bottles, mangoes, blankets, pens, cups, beans",
    ", , today, again, at home, at school, in town, on monday, on friday, at night, after lunch, near the river",
]
ACCENTS = ["en", "en-us", "en-gb-scotland", "en-029", "en-gb-x-rp"]
VOICES = {
    "train": "m1 m2 m3 m4 m5 f1 f2 f3 klatt klatt2 croak Alex Alicia Andrea Andy Annie antonio aunty belinda boris "
    "Denis grandma grandpa iven Jacky Lee linda Mario max Michael paul quincy rob shelby steph travis victor zac",
    "dev": "m6 f4",
    "test": "m7 m8 f5",
}


def listen(file: Path | BinaryIO) -> Tensor:
    """(frames, BANDS), at 100 frames a second. Taking away each band's mean takes away much of the voice."""
    sound, rate = soundfile.read(file, dtype="float32", always_2d=True)
    if not 0.1 <= len(sound) / rate <= LONGEST_SECONDS:
        parser.error(f"{file} must last from 0.1 to {LONGEST_SECONDS} seconds. Cut it into sentences.")
    sound = soxr.resample(sound.mean(1), rate, 16_000)
    found = log_mel(sound, sampling_rate=16_000, padding="longest", truncation=False, return_tensors="pt")
    frames = found.input_features[0].T
    return (frames - frames.mean(0)) / (frames.std() + 1e-5)


def speak(sentence: str, split: str) -> Clip:
    voice = f"{random.choice(ACCENTS)}+{random.choice(VOICES[split].split())}"
    manner = ["-v", voice, "-s", str(random.randint(140, 200)), "-p", str(random.randint(30, 70))]
    return listen(BytesIO(subprocess.check_output(["espeak-ng", "--stdout", *manner, sentence]))), sentence


def spoken_clips() -> tuple[list[Clip], list[Clip]]:
    """No held-out sentence, and no held-out voice, is trained on."""
    if not shutil.which("espeak-ng"):
        parser.error("Install espeak-ng, or give a folder of clips.")
    held, sentences = max(10, options.clips // 10), {}
    while len(sentences) < options.clips + 2 * held:
        sentences[" ".join(" ".join(random.choice(row.split(",")) for row in GRAMMAR).split())] = None
    ordered = list(sentences)
    held_out = ordered[:held] if options.split == "dev" else ordered[held : 2 * held]
    train = [speak(sentence, "train") for sentence in tqdm(ordered[2 * held :], "Speaking")]
    return train, [speak(sentence, options.split) for sentence in held_out]


def recorded_clips(folder: Path) -> tuple[list[Clip], list[Clip]]:
    """A subfolder called `test` is held out, or else a tenth of the sentences."""
    readers = {
        ".jsonl": lambda path: pd.read_json(path, lines=True, dtype=False, encoding="utf-8-sig"),
        ".csv": lambda path: pd.read_csv(path, dtype=str, keep_default_na=False),
        ".parquet": pd.read_parquet,
    }
    clips, tested = [], set()
    for path in sorted(folder.rglob("*")):
        if path.stem not in ("transcripts", "metadata") or path.suffix not in readers:
            continue
        try:
            table = readers[path.suffix](path).fillna("").astype(str)
            files = table.pop("file_name" if "file_name" in table else "audio")
            column = options.column or max(table, key=lambda name: table[name].str.count(" ").sum())
            for file, text in zip(files, table[column], strict=True):
                words = " ".join(re.sub(r"[.,;:!?\"“”()]", " ", text.lower()).split())
                clips += [(listen(path.parent / file), words)] if words else []
                tested |= {words} if "test" in (path.parent / file).relative_to(folder).parts[:-1] else set()
        except (KeyError, ValueError, soundfile.SoundFileError) as error:
            parser.error(f"{path} needs a column of clips, `file_name` or `audio`, and one of text: {error!r}")
    if len(sentences := sorted({words for _, words in clips})) < 2:
        parser.error(f"{folder} needs a transcripts.jsonl or metadata.csv, with at least two sentences.")
    tested = tested if set(sentences) - tested and tested else set(random.sample(sentences, len(sentences) // 10 or 1))
    return [clip for clip in clips if clip[1] not in tested], [clip for clip in clips if clip[1] in tested]


train, held_out = recorded_clips(options.folder) if options.folder else spoken_clips()
tokenizer = SentencePieceBPETokenizer()
specials = ["<pad>", "<s>", "</s>", "<unk>"]
tokenizer.train_from_iterator([words for _, words in train], 500, 10, specials, show_progress=False)

sizes = {"encoder_layers": 3, "decoder_layers": 1, "encoder_ffn_dim": 256, "decoder_ffn_dim": 256}
model = SaltForConditionalGeneration(SaltConfig(vocab_size=tokenizer.get_vocab_size(), d_model=WIDTH, **sizes))
# Attention costs the square of the length, so eight frames become one.
shorten = nn.Sequential(nn.Conv1d(BANDS, WIDTH, 8, 4, 4), nn.GELU(), nn.Conv1d(WIDTH, WIDTH, 5, 2, 2))


def source(clips: list[Tensor]) -> dict[str, Tensor]:
    embedded = shorten(pad_sequence(clips, batch_first=True).mT).mT * 4 / WIDTH**0.5
    lengths = torch.tensor([len(frames) // 8 + 1 for frames in clips])
    return {"inputs_embeds": embedded, "attention_mask": (torch.arange(embedded.size(1)) < lengths[:, None]).long()}


def vary(frames: Tensor) -> Tensor:
    """Another speed, a longer or shorter throat, and a few bands unheard."""
    size = round(len(frames) * random.uniform(0.85, 1.15)), round(BANDS * random.uniform(0.88, 1.12))
    frames = F.pad(F.interpolate(frames[None, None], size, mode="bilinear")[0, 0], (0, BANDS - size[1]))
    first = random.randrange(BANDS)
    frames[:, first : first + random.randint(0, 6)] = 0
    return frames


optimizer = torch.optim.AdamW([*model.parameters(), *shorten.parameters()])
schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.003, options.steps)
for _ in trange(options.steps, desc="Training"):
    batch = random.choices(train, k=32)
    inputs = source([vary(frames) for frames, _ in batch])
    rows = [torch.tensor([*tokenizer.encode(words).ids, specials.index("</s>")]) for _, words in batch]
    outputs = model(**inputs, labels=(labels := pad_sequence(rows, batch_first=True, padding_value=-100)))
    # CTC asks the encoder alone for the same tokens, in order. So the decoder soon has something to attend to.
    heard = model.lm_head(outputs.encoder_last_hidden_state).log_softmax(-1).transpose(0, 1)
    lengths = inputs["attention_mask"].sum(1), (labels >= 0).sum(1) - 1
    (outputs.loss + F.ctc_loss(heard, labels.clamp(min=0), *lengths, zero_infinity=True)).backward()
    nn.utils.clip_grad_norm_(optimizer.param_groups[0]["params"], 1.0)
    optimizer.step()
    schedule.step()
    optimizer.zero_grad()


@torch.no_grad()
def transcribe(clips: list[Tensor]) -> list[str]:
    batches = (source(clips[start : start + 32]) for start in range(0, len(clips), 32))
    found = (model.eval().generate(**inputs, max_new_tokens=2 * inputs["attention_mask"].size(1)) for inputs in batches)
    return [text for ids in found for text in tokenizer.decode_batch(ids.tolist())]


def word_error(guesses: list[str]) -> float:
    """The words to add, drop or change, as a share of the true words."""
    pairs = [(guess.split(), truth.split()) for guess, (_, truth) in zip(guesses, held_out, strict=True)]
    return sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(truth) for _, truth in pairs)


guesses = transcribe([frames for frames, _ in held_out])
for guess, (_, truth) in list(zip(guesses, held_out, strict=True))[:3]:
    print(f"Said:  {truth}\nHeard: {guess}")
shuffled = transcribe([frames[torch.randperm(len(frames))] for frames, _ in held_out])
print(f"Word error with each clip's frames shuffled: {word_error(shuffled):.1%}")
print(f"Word error on {len(held_out)} held-out clips: {word_error(guesses):.1%}")
