package mdr

// The table of stages is [Config] itself: each field that has a Stage method is
// a stage, named by its TOML key, and the fields' order is the stages'. So to add
// a stage, add its field, and a file stage_NAME.go that defines its defaults.

import (
	"cmp"
	"reflect"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/langid"
)

// settings are one stage's.
type settings interface {
	Validate() error
	Stage() refinedweb.Stage
}

// A definition is what a recipe needs to know of a stage beyond its settings,
// whose type is T. All fields are optional.
type definition[T settings] struct {
	defaults func() T
	// paperRate is the share that the stage removed in the paper.
	paperRate float64
	// language points to the setting for documents that name no language.
	language func(*T) *string
	// load stands in for T's Stage method, to say more of the stage.
	load func(T) (loaded, error)
	// wanted reports settings that make the stage run, whatever Config.Stages says.
	wanted func(T) bool

	// annotate points to the setting under which the stage itself marks documents
	// rather than drop them. A step needs none.
	annotate func(*T) *bool
	// unannotated says that Config.Annotate does not change the stage.
	unannotated bool
}

// A loaded is a stage that is ready to run.
type loaded struct {
	stage refinedweb.Stage
	// used describes its models and lists, by role.
	used map[string]string
	// unsought names, by benchmark, the items that it cannot look for.
	unsought map[string][]string
	// explain, if set, adds to the measures and verdict that Explain shows.
	// It gets the document as it came to the stage.
	explain func(doc refinedweb.Document, f *Finding)
}

// A part is one stage of a config: its settings, and its definition bound to them.
type part struct {
	name string
	settings
	always    bool // it runs without being among Config.Stages
	reset     func()
	paperRate float64
	language  *string
	load      func() (loaded, error)

	annotate    *bool
	unannotated bool
}

// definitions holds, by the type of a pointer to settings, how to make their part.
var definitions = map[reflect.Type]func(settings) part{}

func define[T settings](d definition[T]) {
	definitions[reflect.TypeFor[*T]()] = func(s settings) part {
		field := any(s).(*T)
		p := plainPart(s)
		p.paperRate = d.paperRate
		p.always = d.wanted != nil && d.wanted(*field)
		p.unannotated = d.unannotated
		if d.annotate != nil {
			p.annotate = d.annotate(field)
		}
		if d.defaults != nil {
			p.reset = func() { *field = d.defaults() }
		}
		if d.language != nil {
			p.language = d.language(field)
		}
		if d.load != nil {
			p.load = func() (loaded, error) { return d.load(*field) }
		}
		return p
	}
}

func plainPart(s settings) part {
	return part{
		settings: s,
		reset:    func() {},
		load:     func() (loaded, error) { return loaded{stage: s.Stage()}, nil },
	}
}

func newPart(name string, s settings) part {
	build, ok := definitions[reflect.TypeOf(s)]
	if !ok {
		build = plainPart
	}
	p := build(s)
	p.name = name
	return p
}

// parts lists every stage, whether it runs or not, in order. They point into c.
func (c *Config) parts() []part {
	var parts []part
	for field, value := range reflect.ValueOf(c).Elem().Fields() {
		switch s := value.Addr().Interface().(type) {
		case settings:
			parts = append(parts, newPart(cmp.Or(field.Tag.Get("stage"), field.Tag.Get("toml")), s))
		case *[]langid.Classifier:
			parts = append(parts, classifierParts(*s)...)
		}
	}
	return parts
}

// StageNames returns the names that Config.Stages may hold, in the order in
// which the stages run.
func StageNames() []string {
	var names []string
	for _, p := range new(Config).parts() {
		names = append(names, p.name)
	}
	return names
}

// PaperRates returns the share that each stage removed in the paper: of
// documents up to "language", and of tokens after it.
func PaperRates() map[string]float64 {
	rates := map[string]float64{}
	for _, p := range new(Config).parts() {
		if p.paperRate > 0 {
			rates[p.name] = p.paperRate
		}
	}
	return rates
}
