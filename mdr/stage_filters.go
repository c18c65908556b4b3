package mdr

import "github.com/refinedweb-go/refinedweb/filters"

func init() {
	define(definition[filters.Repetition]{
		defaults:  filters.DefaultRepetition,
		paperRate: 0.2428,
		language:  func(r *filters.Repetition) *string { return &r.Language },
	})
	define(definition[filters.Quality]{
		defaults:  filters.DefaultQuality,
		paperRate: 0.1619,
		language:  func(q *filters.Quality) *string { return &q.Language },
	})
	define(definition[filters.C4]{
		defaults: filters.DefaultC4,
		language: func(c *filters.C4) *string { return &c.Language },
	})
	define(definition[filters.FineWeb]{
		defaults: filters.DefaultFineWeb,
		language: func(w *filters.FineWeb) *string { return &w.Language },
	})
}
