package extract

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// The values of [Config.Engine] that this module provides.
const (
	// Fast is this package's own engine, and the default.
	Fast = "fast"

	// Trafilatura is go-trafilatura. A program that names it must import it:
	//
	//	import _ "github.com/refinedweb-go/refinedweb/extract/trafilatura"
	Trafilatura = "trafilatura"
)

const trafilaturaImport = "github.com/refinedweb-go/refinedweb/extract/trafilatura"

// An Engine finds the main content of a page. This package decodes the page,
// holds it to the limits of the [Config], and turns the engine's HTML into
// text, so lists, tables and code look the same from every engine.
type Engine struct {
	// Name is the value of [Config.Engine] that selects the engine.
	Name string

	// Version must change whenever the engine's output does, so that a job
	// that is resumed never mixes the two.
	Version int

	// Content returns the main content of a page as HTML, or nothing if the
	// page has none. It is called from many goroutines at once, and must give
	// the same result for the same page. An error or a panic refuses that page
	// alone; a [*PageError] names the reason under which it is counted.
	Content func(Page) ([]byte, error)
}

// A Page is what an [Engine] is asked about.
type Page struct {
	HTML           []byte // in UTF-8, whatever it declares; not to be changed or kept
	URL            string // may be empty
	FavorPrecision bool   // the caller would rather lose good text than keep doubtful text
}

// engines is the table of engines. Fast has no Content: it chooses among the
// lines that this package has parsed already, and so saves a second parse.
var (
	enginesMu sync.RWMutex
	engines   = map[string]Engine{Fast: {Name: Fast, Version: 1}}
)

// Register adds an engine to those that [Config.Engine] can name. A package
// that provides one calls it from init. It panics if the name is taken or
// empty, or if Content is nil.
func Register(engine Engine) {
	if engine.Name == "" || engine.Content == nil {
		panic("extract: an engine needs a Name and a Content function")
	}
	enginesMu.Lock()
	defer enginesMu.Unlock()
	if _, taken := engines[engine.Name]; taken {
		panic(fmt.Sprintf("extract: the engine %q is registered twice", engine.Name))
	}
	engines[engine.Name] = engine
}

// Engines returns the names of the engines in this program, sorted.
func Engines() []string {
	enginesMu.RLock()
	defer enginesMu.RUnlock()
	return slices.Sorted(maps.Keys(engines))
}

func findEngine(name string) (Engine, error) {
	enginesMu.RLock()
	engine, ok := engines[name]
	enginesMu.RUnlock()
	switch {
	case ok:
		return engine, nil
	case name == Trafilatura:
		return Engine{}, fmt.Errorf("engine is %q, which this program does not link: add import _ %q", name, trafilaturaImport)
	}
	return Engine{}, fmt.Errorf("engine is %q: want %s", name, strings.Join(Engines(), " or "))
}

// run calls Content, and gives any failure as a refusal of the page.
func (e Engine) run(page Page) (content []byte, refusal *PageError) {
	defer func() {
		if cause := recover(); cause != nil {
			refusal = &PageError{Reason: "extractor_panic", Err: fmt.Errorf("the engine %s panicked: %v", e.Name, cause)}
		}
	}()
	content, err := e.Content(page)
	if err == nil {
		return content, nil
	}
	if refused, ok := errors.AsType[*PageError](err); ok {
		return nil, &PageError{Reason: refused.Reason, Err: refused.Err}
	}
	return nil, &PageError{Reason: "extractor_error", Err: fmt.Errorf("the engine %s: %w", e.Name, err)}
}
