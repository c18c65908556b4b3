package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus/remote"
	"github.com/refinedweb-go/refinedweb/internal/display"
)

const (
	// firstLine is how long a phase must last to be shown.
	firstLine = time.Second
	// lineInterval is how often progress is printed where there is no terminal.
	lineInterval = 10 * time.Second
	// steps is the resolution of the bar.
	steps = 1000
)

// Progress shows a run's progress: as a bar on a terminal, and otherwise as a
// plain line every few seconds.
type Progress struct {
	out      *os.File
	terminal bool

	mu      sync.Mutex
	phase   string
	printed time.Duration
	bar     *progressbar.ProgressBar
}

// NewProgress returns a display that writes to out.
func NewProgress(out *os.File) *Progress {
	return &Progress{out: out, terminal: term.IsTerminal(int(out.Fd()))}
}

// Show updates the display.
func (d *Progress) Show(p refinedweb.Progress) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if p.Phase != d.phase {
		d.clear()
		d.phase = p.Phase
		d.printed = firstLine - lineInterval
	}
	switch {
	case p.Elapsed < firstLine:
	case d.terminal && p.Fraction >= 0:
		if d.bar == nil {
			d.bar = progressbar.NewOptions(steps, progressbar.OptionSetWriter(d.out), progressbar.OptionSetWidth(16),
				progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionShowDescriptionAtLineEnd())
		}
		d.bar.Describe(p.Phase + details(p))
		_ = d.bar.Set(min(int(p.Fraction*steps), steps-1)) // a full bar would stay on the screen
	case p.Elapsed-d.printed >= lineInterval && (p.Fraction >= 0.01 || p.Elapsed >= lineInterval):
		d.printed = p.Elapsed
		line := p.Phase
		if p.Fraction >= 0 {
			line += fmt.Sprintf(" %.0f%%", 100*p.Fraction)
		}
		_, _ = fmt.Fprintln(d.out, line+details(p))
	}
}

// Say prints a line, above the bar if there is one.
func (d *Progress) Say(text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.clear()
	_, _ = fmt.Fprintln(d.out, display.Safe(remote.Redact(text)))
}

// Logger returns a logger that says each message, and nothing else of a record.
func (d *Progress) Logger() *slog.Logger { return slog.New(plainHandler{d}) }

type plainHandler struct{ display *Progress }

func (h plainHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo
}
func (h plainHandler) WithAttrs([]slog.Attr) slog.Handler { return h }
func (h plainHandler) WithGroup(string) slog.Handler      { return h }

func (h plainHandler) Handle(_ context.Context, record slog.Record) error {
	h.display.Say(record.Message)
	return nil
}

// Clear takes the bar off the screen.
func (d *Progress) Clear() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.clear()
}

func (d *Progress) clear() {
	if d.bar != nil {
		_ = d.bar.Clear()
		d.bar = nil
	}
}

func details(p refinedweb.Progress) (text string) {
	seconds := p.Elapsed.Seconds()
	if p.Documents > 0 && seconds > 0 {
		text = fmt.Sprintf(", %s docs/s, %.1f MB/s", display.Count(int64(float64(p.Documents)/seconds)), float64(p.Bytes)/1e6/seconds)
	}
	if p.Fraction > 0 && p.Fraction < 1 && seconds >= 1 {
		left := time.Duration(float64(p.Elapsed) * (1 - p.Fraction) / p.Fraction)
		text += fmt.Sprintf(", %s left", left.Round(time.Second))
	}
	return text
}
