// Package cli tests the belfry command as a user runs it, against real nodes.
package cli
