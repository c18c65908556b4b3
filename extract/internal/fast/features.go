package fast

import (
	"math/bits"

	"github.com/refinedweb-go/refinedweb/extract/internal/trees"
)

// A feature is one measure of a line, from 0 to [trees.MaxValue]. The model
// refers to features by number, so it must be fitted again when they change.
type feature uint8

// Three terms recur. Size is that of [outline.Extent], which is fair across
// scripts. Main is the size of some text weighted by its prior probability, as
// a share of the page's unless said otherwise. Purity is main as a share of size.
const (
	// The line itself.
	lineSize feature = iota
	lineLinked
	lineLinks
	lineBreaks
	lineDigits
	lineSeparators
	lineEnding
	lineRepeats
	linePrior
	lineSpaces
	lineCommas
	lineCapitals
	headingLevel
	isTitle
	isParagraph
	isLoose // it shares its block element with other lines
	isVerbatimBlock
	isRow
	inList
	inQuote
	inFigure
	isBold
	isItalic

	// The lines around it. A good line is a long one with a high prior.
	afterImage
	afterHeadline // the size of a link just before it, as a teaser has
	previousSize
	previousLinked
	nextSize
	nextLinked
	purityBefore
	purityAfter
	linesFromHeading
	linesFromGood
	linksFromGood
	linesToGood
	linksToGood

	// Its place on the page. See landmarks and totals.
	linesFromTitle
	linksFromTitle
	mainFromTitle
	linesFromLead
	mainBefore
	mainAfter
	placeInStory
	placeInArticle
	placeInMain
	placeInBody
	placeInBest
	suspectMain // of the innermost element around it that is named as boilerplate

	// The names of the elements around it. See names.
	namedBoilerplate
	namedNavigation
	namedFooter
	namedHeader
	namedAside
	namedRelated
	namedComments
	namedPromotion
	namedOverlay
	namedByline
	namedCaption
	namedControl
	namedHidden
	namedTeaser
	namedReview
	namedPost
	namedAnswer
	namedContent
	namedMain
	namedArticle
	namedStory
	namedProduct
	namedSubject
	namedSubstance

	// Its container, the outer container around that, and its record and branch. See container.
	containerLines
	containerProse
	containerLinked
	containerHasLead
	containerPurity
	containerMain
	containerOwnMain // as a share of the best container's
	outerLinked
	outerPurity
	outerMain
	outerOwnMain
	titleDistance // how many containers lie between it and one that holds the title
	titleScope    // the size of that one
	copiesMain
	recordCopies
	recordIndex
	recordLines
	recordLinked
	recordOpeningLink
	recordMain
	branchDepth
	branchPurity
	branchMain
	branchLinked

	// The lines with the same path.
	pathLines
	pathMeanSize
	pathLinked
	pathEvenness // their mean size as a share of the longest
	pathSpread   // the share of them that start a new container
	pathTeasers
	pathSentences
	pathHasLead
	pathRepeats // the share of them that repeat an earlier line
	pathPurity
	pathMain // as a share of the best path's
	pathLinesFromTitle
	pathMainFromTitle

	// The whole page.
	pageProse
	pageLinked
	pageMain // the amount, not a share
	pageHeadings
	pageIsThread
	pageForumParts
	pageShopParts
	titleScore
	bestContainerMain
	bestPathMain
	bestRecordCopies
	bestTitleDistance

	// NumFeatures is how many features there are.
	NumFeatures = iota
)

// Where the runs of features start that several lines share.
const (
	firstNamed     = namedBoilerplate
	firstContainer = containerLines
	firstPath      = pathLines
	firstPage      = pageProse
)

// A sample is one line's place in a block of features.
type sample struct {
	block *trees.Block
	lane  uint
}

func (s sample) set(f feature, value uint8) { s.block[f][s.lane%trees.Lanes] = value }

// setRun sets consecutive features, from first on.
func (s sample) setRun(first feature, values []uint8) {
	run := s.block[first:][:len(values)]
	for i, value := range values {
		run[i][s.lane%trees.Lanes] = value
	}
}

// logScale maps a count to a feature: exactly up to 8, and then in four steps for each doubling.
func logScale[T int | int32 | int64](count T) uint8 {
	n := uint64(max(count, 0))
	shift := max(bits.Len64(n)-3, 0)
	return uint8(min(uint64(4*shift)+n>>(shift&63), trees.MaxValue))
}

const middle = (trees.MaxValue + 1) / 2

// signedScale maps a distance in either direction to a feature, with 0 in the middle.
func signedScale[T int | int32 | int64](distance T) uint8 {
	if distance < 0 {
		return middle - min(logScale(-distance), middle-1)
	}
	return middle + min(logScale(distance), middle-1)
}

// share maps the ratio of part to whole to a feature. Only a whole share gives the top value.
func share[T int32 | int64](part, whole T) uint8 {
	return uint8(min(trees.MaxValue*int64(max(part, 0))/int64(max(whole, 1)), trees.MaxValue))
}

func flag(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}
