package corpus_test

import (
	"bytes"
	"iter"
	"os"
	"runtime"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

func threadTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // every Linux has this clock
	return time.Duration(now.Nano())
}

// BenchmarkSerialReading reads one large WARC, and gives the part of that work
// which only the goroutine of the source can do.
func BenchmarkSerialReading(b *testing.B) {
	crawl, err := os.ReadFile(testkit.Data(b, "pages/mixed-0.warc.gz"))
	if err != nil {
		b.Fatal(err)
	}
	file := string(bytes.Repeat(crawl, 5))
	c := corpus.Default()
	c.LendPages = true
	var serial, total time.Duration
	source := func(run *refinedweb.Run) iter.Seq[refinedweb.Document] {
		return func(yield func(refinedweb.Document) bool) {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			start := threadTime()
			c.Source(input(file))(run)(yield)
			serial += threadTime() - start
		}
	}
	p := refinedweb.Pipeline{Workers: 2}
	for b.Loop() {
		total += testkit.CPU(func() {
			if _, err := p.Run(b.Context(), source, refinedweb.SinkFunc(release)); err != nil {
				b.Fatal(err)
			}
		})
	}
	b.ReportMetric(100*serial.Seconds()/total.Seconds(), "%-serial")
	b.ReportMetric(float64(b.N*len(file))/1e6/serial.Seconds(), "stored-MB/serial-s")
}
