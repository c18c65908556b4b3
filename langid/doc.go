// Package langid identifies languages, and runs any supervised fastText model.
//
// [Default] is RefinedWeb's rule: keep a document whose likeliest language is
// English, with a score of at least 0.65. It uses an embedded model, so it needs
// no download. [Load] reads other models, .bin or .ftz, such as lid.176, and
// gives the labels and scores of the fastText program. [Classifier] makes a
// stage of a model that tells quality, topic or anything else.
package langid
