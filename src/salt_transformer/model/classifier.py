"""The encoder alone, as a classifier: of sentences, or of anything else that can be made a sequence of vectors."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers.loss.loss_utils import ForSequenceClassificationLoss
from transformers.modeling_outputs import SequenceClassifierOutput
from transformers.utils import can_return_tuple

from .configuration_salt import SaltConfig
from .modeling_salt import SaltPreTrainedModel, outputs_wanted
from .stacks import SaltEncoder


class SaltForSequenceClassification(SaltPreTrainedModel):
    """Scores each label from the mean of the encoder's outputs. It can start from a translator's encoder."""

    _keys_to_ignore_on_load_unexpected = [r"decoder\."]
    accepts_loss_kwargs = False  # the loss is a mean over this batch, so Trainer has to average accumulated ones

    def __init__(self, config: SaltConfig) -> None:
        super().__init__(config := config.for_one_stack())
        self.model = nn.ModuleDict({"encoder": SaltEncoder(config)})  # its weights are named as the translator's
        self.classifier = nn.Linear(config.d_model, config.num_labels)
        self.post_init()

    def get_input_embeddings(self) -> nn.Module:
        return self.model["encoder"].get_submodule("embed_tokens")

    def set_input_embeddings(self, value: nn.Embedding) -> None:
        self.model["encoder"].embed_tokens = value

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        labels: Tensor | None = None,
        **kwargs: Any,
    ) -> SequenceClassifierOutput:
        """
        Args:
            inputs_embeds: (batch, length, d_model), in the place of tokens: the patches of an image, for example.
            labels: (batch), a class or a number to predict; or (batch, labels), in floats, if several may be true.
        """
        wanted = outputs_wanted(self.config, kwargs)
        encoded = self.model["encoder"](input_ids, attention_mask, inputs_embeds, **wanted)
        x = encoded.last_hidden_state  # (batch, length, d_model)
        real = torch.ones_like(x[..., :1]) if attention_mask is None else attention_mask[..., None].to(x.dtype)
        logits = self.classifier((x * real / real.sum(1, keepdim=True).clamp(min=1)).sum(1))  # (batch, labels)
        loss = None if labels is None else ForSequenceClassificationLoss(labels, logits.float(), self.config)
        return SequenceClassifierOutput(
            loss=loss, logits=logits, hidden_states=encoded.hidden_states, attentions=encoded.attentions
        )
