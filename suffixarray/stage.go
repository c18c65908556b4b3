package suffixarray

// The stage never holds a suffix array of the corpus. It cuts each document into
// segments, whose windows can only equal those of segments with the same
// minimizer, and works in six steps:
//
//	scan     stores each shard's tokens, and hashes each segment into a partition
//	sieve    settles the segments that have a minimizer of their own, or a copy
//	fetch    sends the tokens of the others to their partitions
//	match    finds their equal windows with suffix arrays, a batch at a time
//	collect  sorts the marks that sieve and match have put on windows
//	apply    turns the marked windows into spans, and carries out the strategy
//
// Each step's file describes what it writes.

import (
	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/display"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/internal/spanfield"
	"github.com/refinedweb-go/refinedweb/phase"
)

const (
	stageName = "exact"
	// formatVersion changes with the layout of any file, and with the hashes in them.
	formatVersion = 1
)

// The names of the stage's fields and counters.
const (
	verdictField     = "exact_verdict"
	tooShortCounter  = "protected_too_short"
	uncheckedCounter = "annotated_copies_unchecked"
)

// The kinds of file that pass between the steps.
const (
	tokenFiles     = "tokens"
	seedFiles      = "seeds"
	requestFiles   = "requests"
	copyFiles      = "copies"
	candidateFiles = "candidates"
	matchFiles     = "matches"
	markFiles      = "marks"
)

// Stage returns the stage "exact", which deduplicates its whole input within the
// pipeline's memory, and spills the rest to disk. Runs that the input shares
// with the pipeline's protected corpus are duplicates too, even under KeepFirst.
// Documents that minhash or copies has annotated as duplicates are not compared.
func (c Config) Stage() refinedweb.Stage {
	if err := c.Validate(); err != nil {
		return refinedweb.Invalid(stageName, err)
	}
	return stage{Config: c, batchTokens: 1 << 18}.describe()
}

type stage struct {
	Config
	batchTokens int // the size of one suffix array: small enough for the CPU's caches
}

func (s stage) describe() refinedweb.Stage {
	if s.Boundary == Token {
		s.Boundary = "" // one fingerprint for both spellings
	}
	info := refinedweb.Info{
		Name: stageName,
		Fingerprint: fingerprint.Of(struct {
			Format int `json:"format"`
			Config
		}{formatVersion, s.Config}),
		Index:   fingerprint.Of(map[string]int{"format": formatVersion, "min_tokens": s.MinTokens}),
		Columns: s.columns(),
		Advice:  advice,
	}
	if s.Annotate {
		info.Verdict = annotatedReason
	}
	return phase.New(info, s)
}

func annotatedReason(doc refinedweb.Document) string {
	if doc.Fields.Text(verdictField) == "drop" {
		return "repeated_passages"
	}
	return ""
}

// columns lists the fields that the stage adds.
func (s stage) columns() []refinedweb.Column {
	var columns []refinedweb.Column
	if s.Annotate || s.Strategy == Mask {
		columns = spanfield.Columns()
	}
	if s.Annotate {
		columns = append(columns, refinedweb.Column{Name: verdictField, Kind: refinedweb.KindString})
	}
	return columns
}

func advice(report *refinedweb.StageReport) []string {
	if report.Notes == nil {
		return nil
	}
	var lines []string
	if n := report.Notes.Counts[tooShortCounter]; n > 0 {
		lines = append(lines, display.Plural(n, "protected text")+
			" shorter than the run length, so not found inside a page; to find test questions, use decontaminate")
	}
	if n := report.Notes.Counts[uncheckedCounter]; n > 0 {
		lines = append(lines, display.Plural(n, "document")+
			" with minhash_duplicate or copies_duplicate set, so not compared with the protected corpus; leave those out before you train")
	}
	return lines
}

const (
	partitionBits = 8
	maxPartitions = 1 << partitionBits
)

func partitions(l phase.Layout) int { return l.Partitions(64<<20, maxPartitions) }

// bins divides each partition's candidates, so that match need have only a small
// share of them on disk uncompressed.
func bins(l phase.Layout) int { return min(8*partitions(l), maxPartitions) }

// bands deals neighbouring shards to the tasks of fetch and of collect.
type bands struct{ count, shards int }

func bandsOf(l phase.Layout) bands { return bands{max(min(l.Shards, partitions(l)), 1), l.Shards} }

func (b bands) of(shard int) int        { return shard * b.count / b.shards }
func (b bands) firstShard(band int) int { return (band*b.shards + b.count - 1) / b.count }

func (s stage) Plan(l phase.Layout) phase.Plan {
	return phase.Plan{
		ScanWrites: []string{tokenFiles, seedFiles},
		Rounds: []phase.Round{
			{Name: "sieve", Tasks: partitions(l), Reads: []string{seedFiles}, Writes: []string{requestFiles, copyFiles}},
			{Name: "fetch", Tasks: bandsOf(l).count, Reads: []string{requestFiles, tokenFiles}, Writes: []string{candidateFiles}},
			{Name: "match", Tasks: partitions(l), Reads: []string{candidateFiles}, Writes: []string{matchFiles}},
			{Name: "collect", Tasks: bandsOf(l).count, Reads: []string{copyFiles, matchFiles}, Writes: []string{markFiles}},
		},
		ApplyReads: []string{tokenFiles, markFiles},
		Scratch:    l.Bytes, // for the Latin script; the layout says nothing of others
	}
}

func (s stage) Reduce(t *phase.Task, round int) error {
	return [...]func(*phase.Task) error{s.sieve, s.fetch, s.match, collect}[round](t)
}

// bufferBytes is the memory for one of a task's writers, and sorterBytes that
// for its sorter. They leave half of the task's share to the garbage collector
// and to the neighbouring stages.
func bufferBytes(t *phase.Task) int64 { return min(t.Memory()/16, 16<<20) }
func sorterBytes(t *phase.Task) int64 { return t.Memory() * 3 / 8 }
