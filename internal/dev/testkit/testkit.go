// Package testkit holds what the tests and benchmarks of several packages share.
package testkit

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

// Data returns the path of a file under $REFINEDWEB_DATA, and skips the test
// if that is not set.
func Data(tb testing.TB, name string) string {
	tb.Helper()
	dir := os.Getenv("REFINEDWEB_DATA")
	if dir == "" {
		tb.Skip("REFINEDWEB_DATA is not set")
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}

// Versus times two ways to do one job, turn by turn, in CPU time on one core.
// It reports the milliseconds of each, and "x-faster", the rival's time over ours.
func Versus(b *testing.B, ours, rival func()) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var oursTime, rivalTime time.Duration
	for b.Loop() {
		oursTime += CPU(ours)
		rivalTime += CPU(rival)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(oursTime.Seconds()*1e3/float64(b.N), "ours-ms")
	b.ReportMetric(rivalTime.Seconds()*1e3/float64(b.N), "rival-ms")
	b.ReportMetric(rivalTime.Seconds()/oursTime.Seconds(), "x-faster")
}

// CPU returns the CPU time that f takes, with that of the programs it runs.
func CPU(f func()) time.Duration {
	runtime.GC() // of garbage that is not f's
	start := cpuTime()
	f()
	return cpuTime() - start
}
