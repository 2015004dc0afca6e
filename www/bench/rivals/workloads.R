# The workloads, as someone would write them in base R. Each gives its result.

# == cellwise
X <- matrix(runif(4e6), 4000); Y <- matrix(runif(4e6), 4000)
result <- 0
for (i in 1:20) result <- result + sum(sqrt(abs(X * i - Y)) * (X > Y / i) + (X - i)^2 / (Y + i))
result

# == glm
X <- matrix(runif(5e6, -1, 1), 100000)
y <- round(exp(X %*% runif(50, 0, 0.2) + 1))
sum(glm.fit(cbind(X, 1), y, family = poisson(), control = list(epsilon = 1e-10))$coefficients)

# == gradient_descent
X <- matrix(runif(2e7, -1, 1), 100000)
y <- X %*% runif(200) > 0
w <- numeric(200)
for (i in 1:60) w <- w - crossprod(X, 1 / (1 + exp(-X %*% w)) - y) / nrow(X)
sum(w)

# == kmeans
# DML's tolerance ends each start after about eight iterations.
X <- matrix(runif(1.5e6) + 3 * (runif(1.5e6) < 0.05), 50000)
sum(suppressWarnings(kmeans(X, 16, iter.max = 8, nstart = 4, algorithm = "Lloyd"))$centers^2)

# == lm_direct
X <- matrix(runif(1.8e7), 60000)
y <- X %*% runif(300)
result <- 0
for (i in 1:2) {
  Z <- X * i
  result <- result + sum(solve(crossprod(Z) + diag(1e-3, 300), crossprod(Z, y)))
}
result

# == matmul
A <- matrix(runif(1500^2), 1500); B <- matrix(runif(1500^2), 1500)
for (i in 1:3) A <- A %*% B / 750
sum(A)

# == minibatch
X <- matrix(runif(1.28e6, -1, 1), 12800)
Y <- diag(10)[max.col(X[, 1:10]), ]
W1 <- matrix(runif(6400, -0.1, 0.1), 100); W2 <- matrix(runif(640, -0.1, 0.1), 64)
for (epoch in 1:10) for (b in 0:399) {
  rows <- b * 32 + 1:32
  x <- X[rows, ]
  H <- pmax(x %*% W1, 0)
  S <- H %*% W2
  P <- exp(S - S[cbind(1:32, max.col(S, "first"))])
  dS <- (P / rowSums(P) - Y[rows, ]) / 32
  dH <- tcrossprod(dS, W2) * (H > 0)
  W2 <- W2 - 0.1 * crossprod(H, dS)
  W1 <- W1 - 0.1 * crossprod(x, dH)
}
sum(W1^2) + sum(W2^2)

# == pagerank
# Base R has no sparse matrix, so this sums over the sorted links.
n <- 200000; m <- 2000000
to <- sort(sample.int(n, m, TRUE)); from <- as.integer(ceiling(runif(m)^2 * n))
weight <- 1 / pmax(tabulate(from, n), 1)
ends <- cumsum(tabulate(to, n)) + 1
p <- rep(1 / n, n)
for (i in 1:100) p <- 0.85 * diff(c(0, c(0, cumsum((p * weight)[from]))[ends])) + 0.15 / n
sum(p * seq_len(n))

# == parfor_pairs
R <- cor(matrix(runif(2e6), 20000))
sum(abs(R[upper.tri(R)]))

# == scalar_loop
distance <- function(a, b) {
  D <- outer(0:length(a), 0:length(b), pmax)
  for (i in seq_along(a)) for (j in seq_along(b))
    D[i + 1, j + 1] <- min(D[i, j] + (a[i] != b[j]), D[i, j + 1] + 1, D[i + 1, j] + 1)
  D[length(D)]
}
distance(round(runif(500, 1, 4)), round(runif(500, 1, 4)))
