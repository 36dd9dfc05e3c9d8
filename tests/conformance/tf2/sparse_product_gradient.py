"""A sparse matrix times a plain one gives the plain one a whole gradient, so an update by hand works."""

import tensorflow as tf

w = tf.Variable([[1.0], [2.0], [3.0]])
x = tf.sparse.from_dense([[0.0, 2.0, 0.0], [1.0, 4.0, 0.0]])
for adjoint in (False, True):
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(tf.sparse.sparse_dense_matmul(x, tf.transpose(w) if adjoint else w, adjoint_b=adjoint) ** 2)
    gradient = tape.gradient(loss, w)
    print(isinstance(gradient, tf.IndexedSlices), w.assign_sub(0.01 * gradient).numpy())
