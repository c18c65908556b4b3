package cli

import "strings"

// PlainSwitches blanks what pflag prints after each flag that takes no value.
func PlainSwitches(usages string) string {
	const values = "[=true|false]"
	return strings.ReplaceAll(usages, values, strings.Repeat(" ", len(values)))
}
