package main

import (
	"encoding/json"
	"os"
	"path/filepath"
)

// A devNode is how the other commands find a running belfry dev, on whatever port.
type devNode struct {
	URL        string `json:"url"`
	RedisURL   string `json:"redis_url"`
	Prefix     string `json:"prefix"`
	devSecrets `json:"-"`
}

func devNodeFile(dir string) string { return filepath.Join(dir, "node.json") }

func (n devNode) write(dir string) error {
	text, _ := json.Marshal(n)
	return os.WriteFile(devNodeFile(dir), text, 0o600)
}

// readDevNode returns the zero devNode if none runs.
func readDevNode(dir string) (n devNode) {
	text, err := os.ReadFile(devNodeFile(dir))
	if err != nil || json.Unmarshal(text, &n) != nil {
		return devNode{}
	}
	n.devSecrets, _ = readDevSecrets(dir) // without them, the command asks for its own
	return n
}
