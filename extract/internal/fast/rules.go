package fast

// A rule sorts lines into levels, and each level is worth some points.
type rule uint8

const maxLevels = 32

const (
	// Rules about a line by itself.
	lineSize rule = iota
	lineLinks
	lineTag
	lineEnding
	lineStyle
	lineRepeated
	afterImage
	smallHint
	largeHint
	inStory
	inArticle
	inMain
	underTitle
	fromTitle
	groupLinks
	groupProse
	kinCount
	inComments

	// Rules about its company.
	lastVerdict
	inBody
	groupShare
	groupPurity
	outerPurity
	branchDepth
	branchPurity
	kinShare
	kinPurity
	previousLine
	nextLine
	goodBefore
	goodAfter
	gapAround
	pageWealth

	numRules
)
