"""The papers' algorithms in plain float64, sharing no code with the product."""

import numpy as np

from raamsim.engine import tape as ops


def logistic(x):
    return 1 / (1 + np.exp(-x))


class Dense:
    def __init__(self, table):
        self.table, self.velocity = table.copy(), np.zeros_like(table)

    def net(self, x):
        return self.table @ np.append(x, 1)

    def blame(self, delta):
        return self.table[:, :-1].T @ delta

    def change(self, x, delta, rate, momentum):
        self.velocity = momentum * self.velocity - rate * np.outer(delta, np.append(x, 1))
        self.table += self.velocity


def chrisman_pair(ports, sentences, rate, momentum, tau, nu):
    """Section 4, steps 1 to 5. A port is (encoder, decoder); a sentence is a list of codes."""
    hidden = len(ports[0][0].table)

    def backpropagate(encoder, x, decoders, targets):
        r, blame = logistic(encoder.net(x)), 0
        for decoder, target in zip(decoders, targets, strict=True):
            y = logistic(decoder.net(r))
            tolerance = np.where(np.arange(len(y)) < len(y) - hidden, tau, nu)
            delta = np.where(abs(y - target) < tolerance, 0, y - target) * y * (1 - y)
            blame = blame + decoder.blame(delta)
            decoder.change(r, delta, rate, momentum)
        encoder.change(x, blame * r * (1 - r), rate, momentum)
        return r

    finals = []
    for (encoder, decoder), words in zip(ports, sentences, strict=True):
        r = np.full(hidden, 0.5)
        for word in words[:-1]:
            x = np.concatenate([word, r])
            r = backpropagate(encoder, x, [decoder], [x])
        finals.append(np.concatenate([words[-1], r]))
    for (encoder, _), x in zip(ports, finals, strict=True):
        backpropagate(encoder, x, [decoder for _, decoder in ports], finals)


def allen_question(state_layer, answer_layer, inputs, words, answer, rate, momentum):
    state = hidden = np.zeros(len(state_layer.table))
    for word in [*words, None]:
        state = hidden + 0.5 * state
        fixed = np.where(np.arange(len(state)) < inputs, -1.0, 0.0)
        if word is not None:
            fixed[word] = 6
        hidden = logistic(fixed + state_layer.net(state))
    y = logistic(answer_layer.net(hidden))
    delta = (y - np.eye(len(y))[answer]) * y * (1 - y)
    blame = answer_layer.blame(delta)
    answer_layer.change(hidden, delta, rate, momentum)
    state_layer.change(state, blame * hidden * (1 - hidden), rate, momentum)


def elman_word(hidden_layer, output_layer, context, word, following, rate, momentum):
    """Hear one word, and make one change, through that cycle only. Returns the next context."""
    codes = np.eye(len(output_layer.table))
    x = np.concatenate([codes[word], context])
    hidden = logistic(hidden_layer.net(x))
    y = logistic(output_layer.net(hidden))
    delta = (y - codes[following]) * y * (1 - y)
    blame = output_layer.blame(delta)
    output_layer.change(hidden, delta, rate, momentum)
    hidden_layer.change(x, blame * hidden * (1 - hidden), rate, momentum)
    return hidden


def loss(segment, slots, constants, tables, recorded, holds_detached):
    """The loss of some operations as a function of the weights, starting from a recorded frame.

    With `holds_detached`, an input that passes no gradient keeps its recorded value.
    """
    frame, total, softmaxes = recorded.astype(float), 0.0, set()
    appended = {}  # The vectors of attention's lists, by their places.

    def read(op, at, width, flag):
        return (recorded if holds_detached and not op.flows & flag else frame)[at : at + width].astype(float)

    for op in segment:
        width = tables[op.layer].shape[1] - 1 if op.code == ops.APPLY else op.width
        a, b = read(op, op.a, width, ops.TO_A), read(op, op.b, width, ops.TO_B)
        if op.code == ops.FETCH:
            value = constants[op.a + (slots[op.b] * op.step if op.b >= 0 else 0) :][:width]
        elif op.code == ops.COPY:
            value = a
        elif op.code == ops.MIX:
            value = op.s * a + op.t * b
        elif op.code == ops.APPLY:
            value = tables[op.layer] @ np.append(a, 1)
        elif op.code == ops.LOGISTIC:
            value = logistic(a)
        elif op.code == ops.TANH:
            value = np.tanh(a)
        elif op.code == ops.PRODUCT:
            value = a * b
        elif op.code == ops.RELU:
            value = np.maximum(a, 0)
        elif op.code == ops.NORMALISE:
            value = a / np.sqrt((a**2).mean() + 1e-5)
        elif op.code == ops.APPEND:
            appended[op.out] = a
            continue
        elif op.code in (ops.ATTEND, ops.BLEND):
            vectors = np.array([appended[op.b + number] for number in range(op.length)])
            vectors, padding = vectors.reshape(op.length, op.heads, -1), -op.length % 16
            if op.code == ops.ATTEND:
                powers = np.exp(op.s * np.einsum("nhu,hu->hn", vectors, a.reshape(op.heads, -1)))
                value = np.pad(powers / powers.sum(axis=1, keepdims=True), ((0, 0), (0, padding))).ravel()
            else:
                weights = frame[op.a :][: op.heads * (op.length + padding)].reshape(op.heads, -1)
                value = np.einsum("nhu,hn->hu", vectors, weights[:, : op.length]).ravel()
        elif op.code == ops.SOFTMAX:
            value = np.exp(a) / np.exp(a).sum()
            softmaxes.add(op.out)
        else:
            if op.code == ops.PENALISE:
                total += op.s * (a @ a) / 2
            elif op.out == op.a:
                total += op.s * ((a - b) @ (a - b)) / 2
            else:
                total -= op.s * (b @ np.log(a) + (0 if op.a in softmaxes else (1 - b) @ np.log(1 - a)))
            continue
        frame[op.out : op.out + len(value)] = value
    return total
