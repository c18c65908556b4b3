"""Trains a tiny model on an export of bare GPT-2 tokens, and prints its validation loss before and after."""
import sys

import numpy as np
import torch

torch.manual_seed(0)
torch.set_num_threads(1)
train, validation = (np.memmap(f"{sys.argv[1]}/data/{split}/00000.bin", "<u2", "r") for split in ("train", "validation"))
model = torch.nn.Sequential(torch.nn.Embedding(50257, 4), torch.nn.Linear(4, 50257))


def loss(tokens):
    tokens = torch.from_numpy(tokens.astype(np.int64))
    return torch.nn.functional.cross_entropy(model(tokens[:-1]), tokens[1:])


print(loss(validation[:128]).item())
for start in range(0, 1920, 32):
    model.zero_grad()
    loss(train[start:start + 33]).backward()
    for weights in model.parameters():
        weights.data -= 2 * weights.grad
print(loss(validation[:128]).item())
