package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is set for a release, by -ldflags "-X main.version=v1.2.3".
var version string

type versionCommand struct{ output }

type build struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func currentBuild() build {
	b := build{version, runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		b.Version = cmp.Or(version, info.Main.Version)
	}
	return b
}

func (b build) String() string { return fmt.Sprintf("belfry %s (%s, %s)", b.Version, b.Go, b.Platform) }

func (c *versionCommand) Run() error { return c.print(currentBuild(), "%s", currentBuild()) }
