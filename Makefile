export CGO_ENABLED := 0

.PHONY: build run test lint bench

build:
	go build -o bin/ ./cmd/twinsim

# ARGS goes to `twinsim run`. Without wgpu-native everything runs on the CPU.
run: build
	-bin/twinsim setup
	bin/twinsim run $(ARGS)

test:
	go test ./...

lint:
	go vet ./...
	golangci-lint run
	tsc --project app/hud/page

bench:
	go run ./bench $(ARGS)
