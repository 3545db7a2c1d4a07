GOLANGCI_VERSION := v2.15.0
GOLANGCI ?= .tools/golangci-lint-$(GOLANGCI_VERSION)
RACE_BIN := $(CURDIR)/bin/belfry-race

.PHONY: build test lint programs

build:
	go build -o bin/belfry ./cmd/belfry

# -count=1, because Go's test cache cannot see that the program under test has changed.
test: programs node_modules/.package-lock.json
	go build -race -o "$(RACE_BIN)" ./cmd/belfry
	go test -race -count=1 ./...
	BELFRY_BIN="$(RACE_BIN)" npm test

lint: $(GOLANGCI) node_modules/.package-lock.json
	$(GOLANGCI) run
	npm run lint
	npm run typecheck

programs:
	@scripts/install-programs

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund

.tools/golangci-lint-$(GOLANGCI_VERSION):
	GOBIN="$(CURDIR)/.tools" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
	mv .tools/golangci-lint $@

-include scripts/*.mk
