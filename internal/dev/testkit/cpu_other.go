//go:build !unix

package testkit

import "time"

var started = time.Now()

// cpuTime falls back on the clock, which is close on one idle core.
func cpuTime() time.Duration { return time.Since(started) }
