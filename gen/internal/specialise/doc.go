// Package specialise turns the templates into the engine of one pool, by the rules in package
// templates. It reads only the embedded templates. It knows nothing of the user's package, and
// leaves it to the caller to choose names and to format the result.
//
// It works in three steps:
//
//  1. The templates are parsed, type-checked and indexed, once for all pools (load.go, index.go).
//  2. [New] finds what is live: the declarations, fields and variables that the variant reads.
//     At first only the exported API is. Writing a live declaration marks all that it reads as
//     live. A declaration that left out a field or variable as unread is written again if that
//     becomes live later. This repeats until nothing changes, and the text is thrown away.
//  3. [Engine.Source] writes each live declaration once more, with the caller's names.
//
// Steps 2 and 3 share one writer (writer.go), so they cannot disagree on what is read. It copies
// byte ranges of the templates, since rewriting the syntax tree would lose or misplace comments.
// On its way it folds the conditions that options decide (fold.go), pastes the bodies of seams
// in place of their calls (paste.go), and adapts the comments (comments.go).
package specialise
