package mdr

import (
	"fmt"
	"slices"
)

// reorder lets the stages that order names take each other's places, in that order.
func reorder(parts []part, order []string) []part {
	named := slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return !slices.Contains(order, p.name) })
	slices.SortStableFunc(named, func(a, b part) int { return slices.Index(order, a.name) - slices.Index(order, b.name) })
	for i, p := range parts {
		if slices.Contains(order, p.name) {
			parts[i] = named[0]
			named = named[1:]
		}
	}
	return parts
}

// validateOrder lets only the stages between extract and exact move: before
// them there is no text, and after them no edit may shift exact's offsets.
func (c Config) validateOrder() error {
	var names []string
	for _, p := range c.parts() {
		names = append(names, p.name)
	}
	movable := names[slices.Index(names, "extract")+1 : slices.Index(names, "exact")]
	for _, name := range c.Order {
		if !slices.Contains(movable, name) && name != classifierName {
			return fmt.Errorf("order: %q is none of the stages that can move, which are %v", name, movable)
		}
	}
	return nil
}
