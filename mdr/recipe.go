package mdr

import (
	"fmt"
	"maps"
	"slices"

	"github.com/refinedweb-go/refinedweb"
)

// A Recipe is a config with its models and lists loaded.
type Recipe struct {
	Stages []refinedweb.Stage
	// Used describes the language model and the blocklist, with their hashes.
	Used map[string]string
	// Unsought names, by benchmark, the items that are too short to seek.
	Unsought map[string][]string

	loaded []loaded
}

// Stage returns the whole recipe as one stage. With bad settings, that stage
// fails a run before it reads anything.
func (c Config) Stage() refinedweb.Stage {
	recipe, err := c.Load()
	if err != nil {
		return refinedweb.Invalid("recipe", err)
	}
	return refinedweb.Chain(recipe.Stages...)
}

// Load checks the settings, and reads the models and lists that they name.
func (c Config) Load() (*Recipe, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	if err := c.checkLanguages(); err != nil {
		return nil, err
	}
	if err := c.checkClassifier(); err != nil {
		return nil, err
	}
	if c.Limits != "" {
		if err := c.readLimits(); err != nil {
			return nil, fmt.Errorf("limits: %w", err)
		}
	}
	c.followLanguage()
	c.Decontaminate.remote = c.Remote
	r := &Recipe{Used: map[string]string{}, Unsought: map[string][]string{}}
	parts := c.running()
	for _, p := range parts {
		if c.Annotate && p.annotate != nil {
			*p.annotate = true
		}
		ready, err := p.load()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
		r.loaded = append(r.loaded, ready)
		r.Stages = append(r.Stages, ready.stage)
		maps.Copy(r.Used, ready.used)
		maps.Copy(r.Unsought, ready.unsought)
	}
	if c.Annotate {
		annotate(r.Stages, parts)
	}
	if err := refinedweb.New(r.Stages...).Validate(); err != nil {
		return nil, err
	}
	return r, nil
}

// running returns the stages that run, in order.
func (c *Config) running() []part {
	return slices.DeleteFunc(reorder(c.parts(), c.Order), func(p part) bool {
		return !p.always && !slices.Contains(c.Stages, p.name)
	})
}
