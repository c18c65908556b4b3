package refinedweb

import (
	"iter"
	"time"
)

// A Document is one page or text on its way through a pipeline.
type Document struct {
	Text   string
	URL    string // its address, or empty
	Fields Fields // the rest of the record
	Page   *Page  // a crawled page whose text is yet to be extracted, or nil
	Origin Origin
	Schema string // column types of a typed source, such as Parquet; opaque to stages
	// ReadURL is URL as it was read from Fields. If URL then differs from it,
	// writers put URL into the field that it came from. Stages leave it alone.
	ReadURL string
}

// A Page is the body of an HTTP response, in its original character encoding.
type Page struct {
	Body        []byte
	ContentType string
	// Header holds the response's fields that say how the page may be used, by
	// their canonical names, as an http.Header does. The readers of crawls keep
	// X-Robots-Tag, Tdm-Reservation, and any Link to a licence.
	Header map[string][]string
	// Release is nil unless the source only lends Body. The stage that replaces
	// the page with its text calls it, after which Body is nil.
	Release func()
}

// An Origin is where a document was read, and so its identity.
type Origin struct {
	File     string
	Position int64 // line, row or record, from 1
}

// A Stage is one link of a pipeline. It holds no state of a run, so one value
// can serve many runs at once.
//
// Most stages look at one document at a time: make those with [Filter], [Map]
// or [Step], which run on all cores. Package phase makes those that see the
// whole corpus. For anything else implement Stage, and [Describer] too if the
// stage is to run in a job.
type Stage interface {
	// Name labels the stage in reports.
	Name() string
	// Process returns the documents that leave the stage. It tells run of those
	// that it drops, and of errors. When in ends, run.Err says whether the
	// input was whole. Outside a pipeline, [NewRun] makes a run.
	Process(run *Run, in iter.Seq[Document]) iter.Seq[Document]
}

// A Source yields a run's input. It reports to run as the stage "read", and
// stops waiting when run.Context ends. A pipeline also takes plain iterators: see [Input].
type Source func(run *Run) iter.Seq[Document]

// A Sink receives documents, one at a time. A run ends each of its sinks with
// Commit if all went well, and otherwise with Abort.
type Sink interface {
	Write(Document) error
	// Commit publishes what was written. If it fails, it cleans up as Abort does.
	Commit() error
	// Abort discards what was written, as far as it can.
	Abort()
}

// A Beginner is a sink that prepares for a run before anything is read.
type Beginner interface {
	Sink
	// Begin learns the columns that the stages add, which are nil for a sink of
	// rejects or evidence. A sink that makes a file calls [Run.Replaces].
	// An error fails the run.
	Begin(run *Run, columns []Column) error
}

// A Pipeline is a list of stages and the means to run them.
// All fields but Stages are optional.
type Pipeline struct {
	Stages []Stage

	Workers int    // goroutines for per-document work; by default, the usable cores
	Memory  int64  // bytes that a whole-corpus stage holds before it spills; by default, a share of the machine's
	TempDir string // where it spills; by default, the system's temporary folder

	// Protected is a corpus that deduplicating stages compare the input with.
	// It is never changed or written out, and is read once for each such stage.
	Protected Source
	// GroupBy names a field, as [Fields.Lookup] takes it. Whole-corpus stages
	// then work within each of its values, and the report counts each apart.
	GroupBy string
	// SkipDamaged salvages what is whole of a damaged file, rather than fail.
	SkipDamaged bool

	// Rejected receives every dropped document, with the added fields
	// rejected_stage, rejected_origin and rejected_reason.
	Rejected Sink
	// Bad receives only those that were broken or past a limit, with
	// rejected_error too.
	Bad Sink
	// Evidence receives records of the clusters and spans that deduplication found.
	Evidence Sink
	// Progress is called a few times a second while documents are read.
	Progress func(Progress)
	// CountTokens, if set, gives the report a funnel in tokens, estimated from a
	// small sample of the text. Many goroutines call it at once.
	CountTokens func(text string) int

	// The rest is for a pipeline that is one of many, as in a job.

	// Limiter is a semaphore that workers hold while they work. Pipelines that
	// share one keep at most as many cores busy as it has capacity.
	Limiter chan struct{}
	// Mask and Columns stand for those of the stages that other pipelines run
	// on the same documents. See [Info].
	Mask    func(string) string
	Columns []Column
}

// Progress says how far one phase of a run has come.
type Progress struct {
	Phase     string
	Fraction  float64 // from 0 to 1; negative if unknown
	Documents int64   // so far in this phase
	Bytes     int64   // of their text or HTML
	Elapsed   time.Duration
}

// A Report accounts for every document of a run.
type Report struct {
	// Stages starts with "read", the source.
	Stages []*StageReport `json:"stages"`
	// Damaged lists the files that were salvaged under SkipDamaged.
	Damaged []Damage `json:"damaged,omitempty"`
	// Domains counts written documents for the commonest hosts. Rare hosts are
	// forgotten on the way to bound memory, so counts are lower bounds.
	Domains map[string]int64 `json:"domains,omitempty"`
}
