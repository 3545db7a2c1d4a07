package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// profile starts a CPU profile of the first node, if it has a profiler. The
// function that it returns saves that profile, and one of the heap.
func (s *site) profile() (save func()) {
	if len(s.nodes) == 0 || s.nodes[0].profiler == "" {
		return func() {}
	}
	s.check(os.MkdirAll(s.Profile, 0o755))
	s.profiles++
	stem := filepath.Join(s.Profile, fmt.Sprintf("%s-part%d", s.name, s.profiles))
	cpu := s.askProfiler("profile?seconds=3600")
	return func() {
		// net/http/pprof ends a profile early when the request's context ends.
		s.check(cpu.CloseWrite())
		s.saveProfile(cpu, stem+".cpu.pprof")
		s.saveProfile(s.askProfiler("heap?gc=1"), stem+".heap.pprof")
	}
}

func (s *site) askProfiler(route string) *link {
	l, err := dialLink(s.nodes[0].profiler)
	s.check(err)
	s.check(l.write("GET", "/debug/pprof/"+route, "Accept: */*", ""))
	return l
}

func (s *site) saveProfile(l *link, file string) {
	defer l.Close()
	profile, err := l.read()
	s.check(err)
	s.check(os.WriteFile(file, profile, 0o644))
}
