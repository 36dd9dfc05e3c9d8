"""One epoch of Keras `fit` with Adam on an embedding of 20,000 × 64: 1,024 texts of 40 words, batch 32."""

import numpy as np
import tensorflow as tf
from tensorflow.keras import layers
from timing import report

tf.keras.utils.set_random_seed(0)
x, y = np.random.randint(20_000, size=(1024, 40)), np.random.randint(4, size=1024)
model = tf.keras.Sequential(
    [
        layers.Embedding(20_000, 64),
        layers.Conv1D(32, 5, activation="relu"),
        layers.GlobalMaxPooling1D(),
        layers.Dense(4),
    ]
)
model.compile("adam", tf.keras.losses.SparseCategoricalCrossentropy(from_logits=True))
report(lambda: model.fit(x, y, shuffle=False, verbose=0).history["loss"][0], steps=1, rounds=4)
