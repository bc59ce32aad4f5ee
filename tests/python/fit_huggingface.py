"""A Trainer whose data is slow."""

import time

import torch
from inquest.huggingface import InquestCallback
from transformers import Trainer, TrainingArguments


class SlowData(torch.utils.data.Dataset):
    def __len__(self):
        return 16

    def __getitem__(self, index):
        time.sleep(0.02)
        return {"inputs": torch.ones(4), "labels": torch.ones(1)}


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(4, 1)

    def forward(self, inputs, labels):
        return {"loss": self.layer(inputs).sum() * 0 + 3}


class SlowSaver(Trainer):
    def save_model(self, *arguments, **options):
        time.sleep(0.3)
        super().save_model(*arguments, **options)


arguments = TrainingArguments(
    "saved",
    use_cpu=True,
    num_train_epochs=1,
    per_device_train_batch_size=2,
    gradient_accumulation_steps=2,
    logging_steps=1,
    save_steps=2,
    eval_strategy="epoch",
    report_to="none",
    disable_tqdm=True,
)
callbacks = [InquestCallback(project="fits")]
SlowSaver(Model(), arguments, train_dataset=SlowData(), eval_dataset=SlowData(), callbacks=callbacks).train()
