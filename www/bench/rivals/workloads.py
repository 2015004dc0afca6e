# The workloads, as someone would write them with NumPy. Each gives its result; `np` and `rng` are set.

# == cellwise
X, Y = rng.random((4000, 1000)), rng.random((4000, 1000))
float(sum((np.sqrt(abs(X * i - Y)) * (X > Y / i) + (X - i) ** 2 / (Y + i)).sum() for i in range(1, 21)))

# == glm
X = rng.uniform(-1, 1, (100000, 50))
y = np.round(np.exp(X @ rng.uniform(0, 0.2, 50) + 1))
X, beta = np.c_[X, np.ones(len(X))], np.r_[np.zeros(50), np.log(y.mean())]
for _ in range(25):
    mean = np.exp(X @ beta)
    step = np.linalg.solve(X.T @ (X * mean[:, None]), X.T @ (y - mean))
    beta += step
    if abs(step).max() < 1e-5:
        break
float(beta.sum())

# == gradient_descent
X = rng.uniform(-1, 1, (100000, 200))
y, w = X @ rng.random(200) > 0, np.zeros(200)
for _ in range(60):
    w -= X.T @ (1 / (1 + np.exp(-(X @ w))) - y) / len(X)
float(w.sum())

# == kmeans
# DML's tolerance ends each start after about eight iterations.
X, starts = rng.random((50000, 30)) + 3 * (rng.random((50000, 30)) < 0.05), []
for _ in range(4):
    C = rng.choice(X, 16, replace=False)
    for _ in range(8):
        D = (C**2).sum(1) - 2 * X @ C.T
        labels = D.argmin(1)
        C = np.array([X[labels == k].mean(0) for k in range(16)])
    starts.append((D.min(1).sum(), float((C**2).sum())))
min(starts)[1]

# == lm_direct
X = rng.random((60000, 300))
y, result = X @ rng.random(300), 0
for i in (1, 2):
    Z = X * i
    result += np.linalg.solve(Z.T @ Z + 1e-3 * np.eye(300), Z.T @ y).sum()
float(result)

# == matmul
A, B = rng.random((1500, 1500)), rng.random((1500, 1500))
for _ in range(3):
    A = A @ B / 750
float(A.sum())

# == minibatch
X = rng.uniform(-1, 1, (12800, 100))
Y = np.eye(10)[X[:, :10].argmax(1)]
W1, W2 = rng.uniform(-0.1, 0.1, (100, 64)), rng.uniform(-0.1, 0.1, (64, 10))
for _ in range(10):
    for x, y in zip(np.split(X, 400), np.split(Y, 400)):
        H = np.maximum(x @ W1, 0)
        S = H @ W2
        P = np.exp(S - S.max(1, keepdims=True))
        dS = (P / P.sum(1, keepdims=True) - y) / 32
        dH = dS @ W2.T * (H > 0)
        W2 -= 0.1 * H.T @ dS
        W1 -= 0.1 * (x.T @ dH)
float((W1**2).sum() + (W2**2).sum())

# == pagerank
# NumPy has no sparse matrix, so this sums over the links.
n, m = 200000, 2000000
to, source = rng.integers(n, size=m, dtype=np.intp), (rng.random(m) ** 2 * n).astype(np.intp)
weight, p = 1 / np.maximum(np.bincount(source, minlength=n), 1), np.full(n, 1 / n)
for _ in range(100):
    p = 0.85 * np.bincount(to, (p * weight)[source], n) + 0.15 / n
float(p @ np.arange(1, n + 1))

# == parfor_pairs
float(abs(np.triu(np.corrcoef(rng.random((100, 20000))), 1)).sum())

# == scalar_loop
def distance(a, b):
    D = [[max(i, j) for j in range(len(b) + 1)] for i in range(len(a) + 1)]
    for i, x in enumerate(a):
        for j, y in enumerate(b):
            D[i + 1][j + 1] = min(D[i][j] + (x != y), D[i][j + 1] + 1, D[i + 1][j] + 1)
    return D[-1][-1]


distance(*np.round(rng.uniform(1, 4, (2, 500))).tolist())
