import json

PUSH = """
import json
import salt_transformer
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, pipeline
from transformers import DataCollatorForSeq2Seq, Seq2SeqTrainer, Seq2SeqTrainingArguments

tokenizer = AutoTokenizer.from_pretrained(salt_transformer.BUNDLED_MODEL)
model = AutoModelForSeq2SeqLM.from_pretrained(salt_transformer.BUNDLED_MODEL)
arguments = Seq2SeqTrainingArguments(
    "tuned", max_steps=3, learning_rate=1e-3, use_cpu=True, hub_model_id="me/by-trainer", disable_tqdm=True
)
rows = [tokenizer("Rain fell.", text_target="Ova wa?", tgt_lang="lug")] * 8
collator = DataCollatorForSeq2Seq(tokenizer, model)
trainer = Seq2SeqTrainer(model, arguments, collator, rows, processing_class=tokenizer)
trainer.train()
trainer.push_to_hub()
model.push_to_hub("me/by-parts")
tokenizer.push_to_hub("me/by-parts")

translate = pipeline("translation", model=model.eval(), tokenizer=tokenizer, device="cpu")
print(json.dumps(translate(["Rain fell.", "The clinic is far from our school."], tgt_lang="lug")))
"""

LOAD_WITHOUT_THE_PACKAGE = """
import json
import sys

sys.modules["salt_transformer"] = None  # importing it now fails
import transformers

for name in ("me/by-trainer", "me/by-parts"):
    autos = ("AutoConfig", "AutoTokenizer", "AutoModel", "AutoModelForSeq2SeqLM", "AutoModelForMaskedLM")
    loaded = [getattr(transformers, auto).from_pretrained(name, trust_remote_code=True) for auto in autos]
    translate, fill = (
        transformers.pipeline(task, model=name, trust_remote_code=True, device="cpu")
        for task in ("translation", "fill-mask")
    )
    translations = translate(["Rain fell.", "The clinic is far from our school."], tgt_lang="lug")
    print(json.dumps([[type(thing).__name__ for thing in loaded], translations, len(fill("[MASK] is your name?"))]))
"""


def test_a_stock_fine_tune_is_pushed_and_translates_the_same_without_the_package(python, translate):
    before = json.loads(python("-c", PUSH).stdout.splitlines()[-1])
    assert before[0] != translate("Rain fell.", tgt_lang="lug")[0]
    classes = ["SaltConfig", "SaltTokenizer", "SaltModel", "SaltForConditionalGeneration", "SaltForMaskedLM"]
    printed = python("-c", LOAD_WITHOUT_THE_PACKAGE).stdout
    assert [json.loads(line) for line in printed.splitlines()] == [[classes, before, 5]] * 2
