// Package refinedweb turns web crawls into text for training language models,
// by the recipe of the RefinedWeb paper (Penedo et al. 2023).
//
// [Apply] runs stages over an iterator of documents, and gives an iterator:
//
//	for doc, err := range refinedweb.Apply(ctx, docs, filters.DefaultQuality().Stage()) {
//
// A [Pipeline] adds settings and a report. It pulls each [Document] from an
// [Input], through its stages, into a [Sink] or the caller's loop:
//
//	p := refinedweb.New(filters.DefaultQuality().Stage(), minhash.Default().Stage())
//	report, err := p.Run(ctx, corpus.Read("in.jsonl.gz"), corpus.Create("out.jsonl.zst"))
//
// The recipe's stages are in the packages urlfilter, extract, langid, filters,
// linefix, minhash and suffixarray. Package mdr puts them in the paper's order,
// corpus reads and writes files, and job runs stages over many files, resumably.
// [Filter], [Map] and [Step] make stages of your own, and package phase those
// that see the whole corpus.
//
// Every run keeps three promises:
//
//   - The same input and settings give the same output, in input order,
//     whatever the workers or memory.
//   - Every document that enters is written, or counted in the [Report] under
//     a stage and a reason.
//   - A failure never looks like the end of the input: after one, no sink commits.
package refinedweb
