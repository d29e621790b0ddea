"""The gated network, attention and the transformer, as one would write them for speed in PyTorch and in JAX.

Each function takes a batch of inputs, padded with -1, and the words that the output is fed. It returns the logits.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import torch
from torch import nn
from torch.nn import functional

HEADS, LAYERS, EPSILON = 4, 2, 1e-5


class Model(NamedTuple):
    parts: Callable
    in_torch: Callable
    in_jax: Callable


def gated_parts(setup, inputs, outputs, attends=False):
    parts = {
        "source": nn.Embedding(inputs, setup.embedding),
        "target": nn.Embedding(outputs, setup.embedding),
        "encoder": nn.GRU(setup.embedding, setup.hidden),
        "decoder": nn.GRU(setup.embedding, setup.hidden),
        "output": nn.Linear(setup.hidden * (1 + attends), outputs),
    }
    return parts | {"query": nn.Linear(setup.hidden, setup.hidden)} if attends else parts


def gated_in_torch(layers, sources, fed):
    kept, _ = layers.encoder(layers.source(sources.T.clamp(min=0)))
    last = kept[(sources >= 0).sum(1) - 1, torch.arange(len(sources))]
    states = layers.decoder(layers.target(fed.T), last[None])[0].transpose(0, 1)
    if "query" in layers:
        kept = kept.transpose(0, 1)
        blends = functional.scaled_dot_product_attention(layers.query(states), kept, kept, (sources >= 0)[:, None])
        states = torch.cat([states, blends], -1)
    return layers.output(states)


def dense(weights, name, x):
    return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]


def jax_states(weights, side, part, state, words):
    """The vocabulary is small, so each word's input to the gates is worked out just once."""
    entering = weights[f"{side}.weight"] @ weights[f"{part}.weight_ih_l0"] + weights[f"{part}.bias_ih_l0"]
    recurrent, bias, size = weights[f"{part}.weight_hh_l0"], weights[f"{part}.bias_hh_l0"], state.shape[1]

    def step(state, word):
        returning = state @ recurrent + bias
        reset, keep = jnp.split(jax.nn.sigmoid(word[:, : 2 * size] + returning[:, : 2 * size]), 2, axis=1)
        new = jnp.tanh(word[:, 2 * size :] + reset * returning[:, 2 * size :])
        state = new + keep * (state - new)
        return state, state

    return jax.lax.scan(step, state, jax.nn.one_hot(words.T, len(entering)) @ entering)[1].swapaxes(0, 1)


def jax_attention(queries, keys, values, is_allowed):
    products = queries @ keys.swapaxes(-1, -2) / queries.shape[-1] ** 0.5
    return jax.nn.softmax(jnp.where(is_allowed, products, -1e9)) @ values


def gated_in_jax(weights, sources, fed):
    start = jnp.zeros((len(sources), len(weights["encoder.weight_hh_l0"])))
    kept = jax_states(weights, "source", "encoder", start, sources)
    states = jax_states(weights, "target", "decoder", kept[jnp.arange(len(sources)), (sources >= 0).sum(1) - 1], fed)
    if "query.weight" in weights:
        blends = jax_attention(dense(weights, "query", states), kept, kept, (sources >= 0)[:, None])
        states = jnp.concatenate([states, blends], -1)
    return dense(weights, "output", states)


def transformer_parts(setup, inputs, outputs):
    size, before, after = setup.hidden, setup.sources.shape[1], setup.targets.shape[1]
    parts = {"source": nn.Embedding(inputs, size), "target": nn.Embedding(outputs, size)}
    parts |= {"places_back": nn.Embedding(before, size), "places_in": nn.Embedding(before, size)}
    parts |= {"places_out": nn.Embedding(after, size), "output": nn.Linear(size, outputs)}
    for number in range(LAYERS):
        shapes = {"match": (1, 3), "merge": (1, 1), "widen": (1, 2), "narrow": (2, 1)}
        parts |= {f"{name}{number}": nn.Linear(a * size, b * size) for name, (a, b) in shapes.items()}
    return parts


def transformer_in_torch(layers, sources, fed):
    """As in ours, the last layer is worked out only where an output is read."""
    count, is_word = sources.shape[1], sources >= 0
    back = (is_word.sum(1, keepdim=True) - 1 - torch.arange(count)).clamp(min=0)
    given = layers.source(sources.clamp(min=0)) + layers.places_back(back) + layers.places_in.weight[:count]
    x = torch.cat([given, layers.target(fed) + layers.places_out.weight[: fed.shape[1]]], 1)
    is_earlier = torch.ones(x.shape[1], x.shape[1], dtype=torch.bool).tril()
    is_allowed = is_earlier & functional.pad(is_word, (0, fed.shape[1]), value=True)[:, None, None]
    norm = partial(functional.rms_norm, normalized_shape=x.shape[-1:], eps=EPSILON)
    for number in range(LAYERS):
        first = count if number == LAYERS - 1 else 0
        q, k, v = layers[f"match{number}"](norm(x)).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        blends = functional.scaled_dot_product_attention(q[:, :, first:], k, v, is_allowed[:, :, first:])
        x = x[:, first:] + layers[f"merge{number}"](blends.transpose(1, 2).flatten(2))
        x = x + layers[f"narrow{number}"](layers[f"widen{number}"](norm(x)).relu())
    return layers.output(norm(x))


def transformer_in_jax(weights, sources, fed):
    def rows(name, numbers):
        return jax.nn.one_hot(numbers, len(weights[f"{name}.weight"])) @ weights[f"{name}.weight"]

    def norm(x):
        return x * jax.lax.rsqrt((x * x).mean(-1, keepdims=True) + EPSILON)

    count, is_word = sources.shape[1], sources >= 0
    back = is_word.sum(1, keepdims=True) - 1 - jnp.arange(count)
    given = rows("source", sources) + rows("places_back", back) + weights["places_in.weight"][:count]
    x = jnp.concatenate([given, rows("target", fed) + weights["places_out.weight"][: fed.shape[1]]], 1)
    is_word = jnp.pad(is_word, ((0, 0), (0, fed.shape[1])), constant_values=True)
    is_allowed = jnp.tri(x.shape[1], dtype=bool) & is_word[:, None, None]
    for number in range(LAYERS):
        first = count if number == LAYERS - 1 else 0
        q, k, v = dense(weights, f"match{number}", norm(x)).reshape(*x.shape[:2], 3, HEADS, -1).transpose(2, 0, 3, 1, 4)
        blends = jax_attention(q[:, :, first:], k, v, is_allowed[:, :, first:]).swapaxes(1, 2)
        x = x[:, first:] + dense(weights, f"merge{number}", blends.reshape(*blends.shape[:2], -1))
        x = x + dense(weights, f"narrow{number}", jax.nn.relu(dense(weights, f"widen{number}", norm(x))))
    return dense(weights, "output", norm(x))


MODELS = {
    "gated": Model(gated_parts, gated_in_torch, gated_in_jax),
    "attention": Model(partial(gated_parts, attends=True), gated_in_torch, gated_in_jax),
    "transformer": Model(transformer_parts, transformer_in_torch, transformer_in_jax),
}
