"""A fit whose data is slow. Usage: fit_lightning.py PACKAGE DEVICES"""

import importlib
import sys
import time

import torch

lightning = importlib.import_module(sys.argv[1])
InquestCallback = importlib.import_module("inquest.lightning").InquestCallback


class SlowData(torch.utils.data.Dataset):
    def __len__(self):
        return 16 * int(sys.argv[2])

    def __getitem__(self, index):
        time.sleep(0.02)
        return torch.ones(4)


class Model(lightning.LightningModule):
    def __init__(self, width):
        super().__init__()
        self.save_hyperparameters()
        self.layer = torch.nn.Linear(width, 1)

    def training_step(self, batch, index):
        return self.layer(batch).sum() * 0 + 3

    def validation_step(self, batch, index):
        self.log("val_loss", 7.0)

    def on_save_checkpoint(self, checkpoint):
        time.sleep(0.3)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.1)


if __name__ == "__main__":
    trainer = lightning.Trainer(
        callbacks=[
            InquestCallback(project="fits"),
            lightning.callbacks.ModelCheckpoint("saved", every_n_train_steps=2),
        ],
        accelerator="cpu",
        devices=int(sys.argv[2]),
        max_epochs=1,
        accumulate_grad_batches=2,
        logger=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    trainer.fit(Model(4), torch.utils.data.DataLoader(SlowData(), batch_size=2), [torch.ones(2, 4)])
