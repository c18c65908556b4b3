package refinedweb

import (
	"cmp"
	"slices"
	"strings"
)

// Info is all that a runner needs to know of a stage. See [Describe].
type Info struct {
	Name string
	// Version counts, from 1, the changes to the stage's code that changed its
	// output. A job does not mix the output of two versions.
	Version int
	// Fingerprint stands for all settings that affect the output. A job resumes
	// only under the same or, if it is empty, under the same executable.
	Fingerprint string
	Scope       Scope
	// Columns are the fields that the stage adds to the documents that it keeps.
	Columns []Column
	// Rules names the measures that a step can take. See [Annotate].
	Rules []string
	// Extracts says that the step turns a crawled page into text.
	Extracts bool
	// Verdict is set by a stage that marks documents rather than drop them. It
	// returns the reason for which one that has passed it would have gone, or "".
	Verdict func(Document) string
	// Mask, if set, hides personal data in a text. Earlier stages see that data,
	// so a run applies Mask to all that its report and evidence quote.
	Mask func(string) string
	// Advice, if set, turns the stage's counts into warnings for the user.
	Advice func(*StageReport) []string
	// Contents is set by a stage that writes a job's files itself. It says what
	// they hold, in Markdown for the dataset card, and names nothing outside them.
	Contents func(*StageReport) string
	// Err is what is wrong with the settings. It fails a run before it reads.
	Err error

	// Index is set by a whole-corpus stage that compares its input with a
	// protected corpus. It stands for the settings that affect its scan, and a
	// saved index serves only under the same.
	Index string
	// Core is the stage inside all wrappers. Package phase finds its own by it.
	Core Stage
}

// A Scope says how much of the input a stage must see at once.
type Scope int

// The scopes. A job runs all but the undeclared.
const (
	Undeclared  Scope = iota
	PerDocument       // each document is judged alone
	PerShard          // the output is right if each input file is seen apart
	WholeCorpus       // the stage must see all documents; package phase makes such stages
)

// A Describer is a stage that describes itself. A wrapper passes on what it wraps:
//
//	func (w timed) Describe() refinedweb.Info { return refinedweb.Describe(w.Stage) }
type Describer interface {
	Stage
	Describe() Info
}

// Describe returns what a stage says of itself. Name, Version and Core are
// always set.
func Describe(stage Stage) Info {
	var info Info
	if describer, ok := stage.(Describer); ok {
		info = describer.Describe()
	}
	info.Name = stage.Name()
	info.Version = cmp.Or(info.Version, 1)
	if info.Core == nil {
		info.Core = stage
	}
	return info
}

// With returns a stage that works like the given one, and is described as amend
// leaves its description. Of a [Chain], each stage is amended.
func With(stage Stage, amend func(*Info)) Stage {
	if members, ok := stage.(chain); ok {
		amended := make(chain, len(members))
		for i, member := range members {
			amended[i] = With(member, amend)
		}
		return amended
	}
	info := Describe(stage)
	amend(&info)
	if s, ok := stage.(*step); ok { // still a step, so that it fuses with its neighbours
		return &step{info, s.do}
	}
	return described{stage, info}
}

// Rename returns the stage under another name. The stages of a [Chain] get the
// name and an underscore before their own.
func Rename(stage Stage, name string) Stage {
	if members, ok := stage.(chain); ok && len(members) > 1 {
		return With(stage, func(info *Info) { info.Name = name + "_" + info.Name })
	}
	return With(stage, func(info *Info) { info.Name = name })
}

// Versioned returns the stage with its [Info.Version] set.
func Versioned(version int, stage Stage) Stage {
	return With(stage, func(info *Info) { info.Version = version })
}

// Adding returns the stage with more [Info.Columns].
func Adding(stage Stage, columns ...Column) Stage {
	return With(stage, func(info *Info) { info.Columns = slices.Concat(info.Columns, columns) })
}

type described struct {
	Stage
	info Info
}

func (d described) Name() string   { return d.info.Name }
func (d described) Describe() Info { return d.info }

// Describe sums up the stages. Its version rises with any of theirs.
func (c chain) Describe() Info {
	all := Info{Version: 1, Scope: PerDocument}
	var fingerprints []string
	var whole []Info
	for _, stage := range c {
		info := Describe(stage)
		all.Version += info.Version - 1
		all.Scope = widest(all.Scope, info.Scope)
		all.Columns = mergeColumns(all.Columns, info.Columns)
		all.Mask = bothMasks(all.Mask, info.Mask)
		if all.Err == nil {
			all.Err = info.Err
		}
		fingerprints = append(fingerprints, info.Fingerprint)
		if info.Scope == WholeCorpus {
			whole = append(whole, info)
		}
	}
	if !slices.Contains(fingerprints, "") {
		all.Fingerprint = strings.Join(fingerprints, "\n")
	}
	if len(whole) == 1 {
		all.Index, all.Core = whole[0].Index, whole[0].Core
	}
	return all
}

func widest(a, b Scope) Scope {
	if a == Undeclared || b == Undeclared {
		return Undeclared
	}
	return max(a, b)
}

// mergeColumns returns both lists. Of two columns with one name, the later
// gives the type and the earlier the place, as with the fields themselves.
func mergeColumns(first, second []Column) []Column {
	merged := slices.Clone(first)
	for _, column := range second {
		if i := slices.IndexFunc(merged, func(c Column) bool { return c.Name == column.Name }); i >= 0 {
			merged[i] = column
		} else {
			merged = append(merged, column)
		}
	}
	return merged
}

func bothMasks(first, second func(string) string) func(string) string {
	switch {
	case first == nil:
		return second
	case second == nil:
		return first
	}
	return func(text string) string { return second(first(text)) }
}
