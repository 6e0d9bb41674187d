package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/split/format"
)

// mostTerms bounds an item of --map once the names in it are written out, as each name may double it.
const mostTerms = 100_000

func isStar(item expr.Item) bool { return item.Expr.Op == expr.OpStar }

// expand gives a step the columns of its --map: `*` written out, and the names
// of earlier items replaced by what they stand for.
func (b *builder) expand(s step) step {
	if s.values == nil {
		return s
	}
	in, star := b.side.Input, slices.IndexFunc(s.values, isStar)
	for _, item := range s.values {
		if isStar(item) {
			continue
		}
		c := in.resultColumn(item)
		c.node = in.withEarlier(c.node, s.columns)
		s.columns = append(s.columns, c)
	}
	switch {
	case star == None:
	case b.holdsObjects() && s.reduce == nil && !s.RunsCommands():
		s.star = &jsonStar{star}
	default:
		s.columns = b.withAllColumns(s.columns, star)
	}
	s.values = itemsOf(s.columns)
	return s
}

// withEarlier replaces in n the names of earlier items, unless the input has such columns.
func (in *Input) withEarlier(n *expr.Node, earlier []resultColumn) *expr.Node {
	replaced := false
	whole := rewrite(n, func(part *expr.Node) *expr.Node {
		name := part.Field.Name
		for _, c := range slices.Backward(earlier) {
			path, starts := cutPath(name, c.alias)
			if !starts || in.hasColumn(c.alias) || in.hasColumn(name) || part.Op == expr.OpName && expr.IsRecordPart(name) {
				continue
			}
			replaced = true
			if path == "" {
				return c.node
			}
			return pathIn(part, c.node, path)
		}
		return nil
	})
	if !replaced {
		return n
	}
	if countTerms(whole, mostTerms) > mostTerms {
		reject(n, "with the items that it uses, this one has more than %d terms; put `then` between some of them", mostTerms)
	}
	return whole
}

// cutPath reports whether name is outer or a path into it, and returns that path.
func cutPath(name, outer string) (path string, starts bool) {
	path, starts = strings.CutPrefix(name, outer)
	return strings.TrimPrefix(path, "."), starts && outer != "" && (path == "" || path[0] == '.' || path[0] == '[')
}

// pathIn returns json(value, path), for messages in the place of n.
func pathIn(n, value *expr.Node, path string) *expr.Node {
	call := callAt(n, "json", value, &expr.Node{Op: expr.OpString, Value: path})
	call.Field = column.Field{}
	return call
}

// countTerms counts a shared part each time that it is used. It stops soon after most.
func countTerms(n *expr.Node, most int) int {
	count := 1
	for i := 0; i < len(n.Args) && count <= most; i++ {
		count += countTerms(n.Args[i], most-count)
	}
	return count
}

// allColumns lists the columns of whole records, or of the stage before.
func (b *builder) allColumns(byBlanks bool) (all []resultColumn) {
	in := b.side.Input
	b.admitColumns(in.spreadWidth())
	for _, item := range in.spread(byBlanks) {
		all = append(all, in.resultColumn(item))
	}
	return all
}

// withAllColumns puts every column of the input among the items, at star. An
// item that is named as a column takes its place, and a column that is an item moves there.
func (b *builder) withAllColumns(items []resultColumn, star int) []resultColumn {
	all := b.allColumns(false)
	var before, after []resultColumn
	for i, item := range items {
		at := slices.IndexFunc(all, func(c resultColumn) bool { return c.name == item.name })
		if at != None && !item.unnamed {
			b.discard(all[at].node)
			if item.alias != "" {
				all[at] = item
				continue
			}
			all = slices.Delete(all, at, at+1)
		}
		if i < star {
			before = append(before, item)
		} else {
			after = append(after, item)
		}
	}
	return slices.Concat(before, all, after)
}

// discard computes a column that the result leaves out. It must still exist, may
// turn a record into many, and counts as read where all of a record must be.
func (b *builder) discard(n *expr.Node) { b.side.addExpr(n) }

// reshape plans a step's --drop and --rename.
func (b *builder) reshape(s step) {
	if s.drop == nil && s.rename == nil {
		return
	}
	if b.holdsObjects() {
		b.reshapeObjects(s)
		return
	}
	if b.columns == nil {
		byBlanks := slices.ContainsFunc(slices.Concat(s.drop, s.rename), func(item expr.Item) bool { return item.Expr.Field.Kind == column.Position })
		b.columns, b.passThrough = b.allColumns(byBlanks), false
	}
	dropped, renamed := placesOf("--drop", s.drop, b.columns), placesOf("--rename", s.rename, b.columns)
	for i, at := range renamed {
		if slices.Contains(dropped, at) || slices.Index(renamed, at) < i {
			failf("--rename: %s is already dropped or renamed", s.rename[i].Expr.Text)
		}
		b.columns[at].name, b.columns[at].unnamed = s.rename[i].Name, false
		if in := b.side.Input; b.passThrough {
			in.names[at], in.computed[at] = s.rename[i].Name, false
		}
	}
	b.drop(dropped)
	names := namesOf(b.columns)
	for _, item := range s.rename {
		checkRenamed(names, item.Name)
	}
}

// checkRenamed refuses a new name that stands twice among names.
func checkRenamed(names []string, name string) {
	if slices.Contains(names[slices.Index(names, name)+1:], name) {
		failf("--rename: the result already has a column %s; --drop that, or choose another name", hint.Value(name))
	}
}

func (b *builder) drop(places []int) {
	slices.Sort(places)
	for _, at := range slices.Backward(slices.Compact(places)) {
		b.discard(b.columns[at].node)
		if at < b.Style.Keys {
			b.Style.Keys--
		}
		b.columns, b.passThrough = slices.Delete(b.columns, at, at+1), false
	}
	if len(b.columns) == 0 && len(places) > 0 {
		failf("--drop leaves no column")
	}
}

// placesOf finds the columns that a flag names.
func placesOf(flag string, items []expr.Item, columns []resultColumn) (places []int) {
	names := namesOf(columns)
	for _, item := range items {
		f := item.Expr.Field
		at, exists := f.Place(len(names))
		if f.Kind == column.Name {
			var err error
			if at, err = format.FindName(names, f.Name); err != nil {
				failf("%s: %w", flag, err)
			}
		} else if !exists {
			failf("%s: there is no %s; the result has only these columns: %s", flag, item.Expr.Text, strings.Join(names, ", "))
		}
		places = append(places, at)
	}
	return places
}

// parseNames reads the list of --drop or --rename. Since it holds no
// expressions, a name needs no quotes, whatever blanks or signs it has.
func parseNames(source string) ([]expr.Item, error) {
	items, err := expr.ParseList(source)
	if err != nil {
		items = nil
		for text := range strings.SplitSeq(source, ",") {
			var item expr.Item
			if name, old, renames := strings.Cut(text, "="); renames {
				item.Name, text = strings.TrimSpace(name), old
			}
			item.Expr = nameNode(strings.TrimSpace(text))
			items = append(items, item)
		}
		return items, nil
	}
	for i, item := range items {
		if n := item.Expr; n.Op != expr.OpField || n.Field.Kind != column.Position {
			items[i].Expr = nameNode(cmp.Or(n.Field.Name, n.Value, n.Text))
		}
	}
	return items, nil
}

// parseReshaping reads a step's --drop and --rename. Those come after --order, which may use the new names all the same.
func (p *parser) parseReshaping(s *step) {
	s.drop, s.rename = p.list("--drop", s.Drop, parseNames), p.list("--rename", s.Rename, parseNames)
	for _, item := range s.drop {
		if item.Name != "" {
			p.fail(errors.New("--drop takes names, as in --drop 'note, volume'"))
		}
	}
	for _, item := range s.rename {
		if item.Name == "" {
			p.fail(fmt.Errorf("--rename: %s gives no new name; write --rename 'new = old'", hint.Value(item.Expr.Text)))
		}
	}
	if s.rename != nil {
		s.order = rewriteAll(s.order, func(n *expr.Node) *expr.Node {
			if at := slices.IndexFunc(s.rename, func(r expr.Item) bool { return r.Name == n.Field.Name }); at != None && n.Field.Name != "" {
				return s.rename[at].Expr
			}
			return nil
		})
	}
}

// passCells ends the job with a stage that passes a table's own columns on as one
// text, if the result starts with all of them and is in the table's format.
func (b *builder) passCells() {
	side, first := b.side, b.first()
	if side.From.Input != 0 || !side.Input.Complete || !first.Format.Delimited() || first.Irregular() || first.SpaceAfterSep ||
		len(first.Sep) > 1 || b.Job.Reading.Union || !b.keepsRecords() {
		return
	}
	all := side.Input.columns(false)
	isOwn := func(item expr.Item, c resultColumn) bool {
		return c.node.Op == expr.OpField && c.node.Field == item.Expr.Field
	}
	if len(all) == 0 || len(all) != first.Width || len(b.columns) < len(all) || !slices.EqualFunc(all, b.columns[:len(all)], isOwn) {
		return
	}
	side.addValue(expr.FieldNode(column.Field{Kind: column.Cells}))
	side.Values = append(side.Values, side.addAll(itemsOf(b.columns[len(all):]), expr.AsIs)...)
	side.Input.Complete, b.Style.Formatted, b.passThrough = false, true, true
	b.newStage(Map)
}
