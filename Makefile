export CGO_ENABLED := 0

.PHONY: build run test test-neon lint bench

build:
	go build -o bin/ ./cmd/twinsim

# ARGS goes to `twinsim run`. Without wgpu-native everything runs on the CPU.
run: build
	-bin/twinsim setup
	bin/twinsim run $(ARGS)

test:
	go test ./...

# The arm64 code generator and twins, under qemu-user.
test-neon:
	GOARCH=arm64 TWINSIM_WGPU_LIB=none go test -exec 'qemu-aarch64 -L /usr/aarch64-linux-gnu' \
		-run 'Language|Builtins|RandomPrograms|Stencils|Atomics|Endless|H100/.*/variant' ./wgsl/... ./cpuref/vector ./kernels

lint:
	go vet ./...
	golangci-lint run
	tsc --project app/hud/page
	mypy --strict python/twinsim

bench:
	go run ./bench $(ARGS)
