"""Hugging Face's answers, for the tests of package tokenizer.

encode TEXTS TOKENIZER...  writes each text's ids beside each tokenizer, as NAME.ids
train TEXTS TOKENIZER...   fills in each file's vocabulary first, by training on the texts
time TEXTS TOKENIZER       prints the CPU seconds that encoding takes
"""
import json
import re
import sys
import time

from tokenizers import Tokenizer, pre_tokenizers, trainers


def train(path, texts):
    spec = json.load(open(path, encoding="utf-8"))
    byte_level = "ByteLevel" in json.dumps(spec["pre_tokenizer"])
    fallback = ["<0x%02X>" % b for b in range(256)] if spec["model"].get("byte_fallback") else []
    tokenizer = Tokenizer.from_str(json.dumps({**spec, "added_tokens": []}))
    tokenizer.train_from_iterator(texts, trainers.BpeTrainer(
        vocab_size=1500, limit_alphabet=200, max_token_length=48, show_progress=False,
        special_tokens=["<unk>"] + fallback,
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet() if byte_level else []))
    spec["model"] = json.loads(tokenizer.to_str())["model"]
    json.dump(spec, open(path, "w", encoding="utf-8"))


mode, texts = sys.argv[1], json.load(open(sys.argv[2], encoding="utf-8"))
for path in sys.argv[3:]:
    if mode == "train":
        # Merges that spell a special token are the one place where we differ, on purpose.
        train(path, [re.sub("<(?!t)", "?", text) for text in texts[::4]])
    tokenizer = Tokenizer.from_file(path)
    tokenizer.encode_special_tokens = True
    start = time.process_time()
    ids = [e.ids for i in range(0, len(texts), 100)
           for e in tokenizer.encode_batch_fast(texts[i:i + 100], add_special_tokens=False)]
    if mode == "time":
        print(time.process_time() - start)
    else:
        open(path + ".ids", "w").write(json.dumps(ids))
