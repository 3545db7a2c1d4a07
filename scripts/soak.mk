SEED ?= 1
LEDGER = go test -count=1 -v -timeout 1h ./e2e/ledger -soak -seed $(SEED)

.PHONY: soak failover-loss

# The ledger at length, on one Redis, Sentinel and Cluster at once.
soak: programs
	$(LEDGER) -run TestLedgerBalancesUnderFaults -notifications 1000000 -faults 200

# What each kind of failover loses, with and without waiting for a replica.
failover-loss: programs
	$(LEDGER) -run TestFailoverLosesOnlyWhatNoReplicaHad -failovers 5 -parallel 4
