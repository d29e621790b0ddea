"""The compiled kernel: it plays tapes forward and backward, and changes the weights.

Read it from the top down: `training`, `playing` a tape, a layer's `products`, and the `optimisers`.
It checks nothing: `Tape`, `Program` and `Learner` have done so. Only `engine/compiler.py` imports it.
"""
