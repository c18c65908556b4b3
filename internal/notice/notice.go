// Package notice lets code deep in a run tell the user why nothing is happening.
package notice

import "context"

type key struct{}

// With returns a context under which show receives the notices, from any goroutine.
func With(ctx context.Context, show func(string)) context.Context {
	return context.WithValue(ctx, key{}, show)
}

// Post passes text on, if anyone listens.
func Post(ctx context.Context, text string) {
	if show, ok := ctx.Value(key{}).(func(string)); ok {
		show(text)
	}
}
