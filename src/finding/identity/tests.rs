//! In these texts `@` stands before each finding, and all are of one kind.

use super::*;

type Tree<'a> = &'a [(&'a str, &'a str)];

fn parse(tree: Tree<'_>) -> (Vec<Spot>, HashMap<RepoPath, Rc<Text>>) {
    let (mut spots, mut texts) = (Vec::new(), HashMap::new());
    for (path, text) in tree {
        let path = RepoPath::new(path).unwrap();
        for (count, (at, _)) in text.match_indices('@').enumerate() {
            let range = Some(at - count..at - count + 1);
            spots.push(Spot { kind: Kind(0), path: Some(path.clone()), range });
        }
        texts.insert(path, Rc::new(Text::new(text.replace('@', "").into_bytes())));
    }
    (spots, texts)
}

/// For each new finding, the number of the old one.
fn matched(old: Tree<'_>, new: Tree<'_>) -> Vec<Option<usize>> {
    let (old, new) = (parse(old), parse(new));
    let old = Version { spots: &old.0, text: &|path| Ok(old.1.get(path).cloned()) };
    match_up(old, Version { spots: &new.0, text: &|path| Ok(new.1.get(path).cloned()) }, Known::All)
        .unwrap()
}

fn in_one_file(old: &str, new: &str) -> Vec<Option<usize>> {
    matched(&[("a", old)], &[("a", new)])
}

const F: &str = "def f():\n    import @os\n    return 1\n\n";
const G: &str = "def g():\n    import @os\n    return 1\n\n";
const H: &str = "def h(a):\n    return a + 2\n\n";

#[test]
fn a_twin_is_new_above_the_old_finding_and_below_it() {
    assert_eq!(in_one_file(F, &[G, F].concat()), [None, Some(0)]);
    assert_eq!(in_one_file(F, &[F, G].concat()), [Some(0), None]);
    assert_eq!(
        in_one_file(&[H, F, "x = 1"].concat(), &[H, F, G, "x = 1"].concat()),
        [Some(0), None]
    );
}

#[test]
fn a_twin_in_a_new_function_is_new_though_the_old_function_is_gone() {
    let old = "def banner(x):\n  @print(x)\n  return len(x)\n";
    let new = "def login(x):\n  @print(x)\n  return check(x)\n";
    assert_eq!(in_one_file(&[old, H].concat(), &[H, new].concat()), [None]);
    assert_eq!(in_one_file(&[H, old].concat(), &[new, H].concat()), [None]);
    assert_eq!(in_one_file(&[old, H].concat(), &[H, old].concat()), [Some(0)]);
    assert_eq!(in_one_file(&[old, H].concat(), &[new, H].concat()), [Some(0)]);
    let method = old.replace("banner(", "banner(self, ");
    assert_eq!(in_one_file(&[&method, H].concat(), &[H, old].concat()), [Some(0)]);
}

#[test]
fn a_twin_of_a_header_is_told_by_its_body() {
    let (old, new) = ("if a == @None:\n  old()\n", "if a == @None:\n  new()\n");
    assert_eq!(in_one_file(&[H, old].concat(), &[H, new, old].concat()), [None, Some(0)]);
}

#[test]
fn a_twin_at_the_top_of_the_same_function_is_new() {
    let old = "def f(a):\n  a.start()\n  @print(a)\n";
    assert_eq!(in_one_file(old, &old.replace(":\n", ":\n  @print(a)\n")), [None, Some(0)]);
    let guarded = |call| format!("  try:\n    a.{call}()\n  @except:\n    pass\n");
    let (old, new) = (guarded("x"), guarded("y") + &guarded("x"));
    let [old, new] = [old, new].map(|body| format!("class C:\n def f(a):\n{body}"));
    assert_eq!(in_one_file(&old, &new), [None, Some(0)]);
}

#[test]
fn a_renamed_file_is_not_the_one_that_takes_its_name() {
    let (old, other) = (["import @os\n", H].concat(), "import @os\nOTHER = 7\n");
    assert_eq!(matched(&[("a", &old)], &[("a", other), ("b", &old)]), [None, Some(0)]);
    assert_eq!(in_one_file(&old, other), [Some(0)]);
}

#[test]
fn a_tiny_file_is_followed_though_it_was_renamed_and_extended() {
    assert_eq!(matched(&[("a", "import @os\n")], &[("b", "import @os\nimport sys\n")]), [Some(0)]);
}

#[test]
fn twins_that_swap_places_keep_their_functions() {
    assert_eq!(in_one_file(&[F, G].concat(), &[G, F].concat()), [Some(1), Some(0)]);
}

#[test]
fn a_twin_that_is_added_while_the_old_one_is_fixed_is_new() {
    assert_eq!(in_one_file(F, &["def f():\n    return 1\n\n", G].concat()), [None]);
    assert_eq!(in_one_file(F, &[G, "def f():\n    return 1\n\n"].concat()), [None]);
    let new = "if x is None: a()\nif y == @None: b()\nend()\n";
    assert_eq!(in_one_file("if x == @None: a()\nend()\n", new), [None]);
}

#[test]
fn an_import_that_goes_from_one_file_and_comes_in_another_is_new() {
    let (old, new) = (
        [("a", "import @os\nA = 1\n"), ("b", "B = 2\n")],
        [("a", "A = 1\n"), ("b", "import @os\nB = 2\n")],
    );
    assert_eq!(matched(&old, &new), [None]);
}

#[test]
fn a_finding_does_not_pass_to_a_twin_that_was_there_all_along() {
    assert_eq!(in_one_file(&[F, &G.replace('@', "")].concat(), G), [None]);
    assert_eq!(
        in_one_file("x = a == @None or b == None\n", "x = a is None or b == @None\n"),
        [None]
    );
}

#[test]
fn a_line_that_gains_a_comment_or_is_edited_keeps_its_finding() {
    let old = "def f(a):\n  if a == @None:\n    go()\n";
    for new in
        ["if a == @None:  # see the note above", "if b == @None:", "if ready and a == @None:"]
    {
        assert_eq!(in_one_file(old, &old.replace("if a == @None:", new)), [Some(0)], "{new}");
    }
}

#[test]
fn reformatting_changes_nothing() {
    let old = "x = call('a',b==@None , c==@None)\r\nif x : y = 0XFF==@None\r\n";
    let new = "\u{feff}x = call(\n\t\"a\",\n\tb == @None,\n\tc == @None,\n)\nif x:\n\ty = 0xff == @None\n";
    assert_eq!(in_one_file(old, new), [Some(0), Some(1), Some(2)]);
    assert_eq!(in_one_file(new, old), [Some(0), Some(1), Some(2)]);
}

#[test]
fn a_finding_that_starts_with_a_quote_is_tied_to_the_words_that_it_marks() {
    let versions =
        ["page = \"\"\"\nhello %s\"\"\" % x\n", "page = (\n  \"\"\"\nhello %s\"\"\"\n  % x\n)\n"];
    let words = versions.map(|it| code::word_at(it.as_bytes(), &(it.find('"').unwrap()..it.len())));
    assert_eq!(words[0].unwrap().1, words[1].unwrap().1);
}

#[test]
fn sorted_imports_keep_their_findings() {
    assert_eq!(
        in_one_file("import @sys\nimport @os\n", "import @os\nimport @sys\n"),
        [Some(1), Some(0)]
    );
    assert_eq!(
        in_one_file("from x import c, @b, a\n", "from x import (\n  a,\n  @b,\n  c,\n)\n"),
        [Some(0)]
    );
}

#[test]
fn a_function_that_is_renamed_or_wrapped_keeps_its_finding() {
    assert_eq!(in_one_file(F, G), [Some(0)]);
    assert_eq!(
        in_one_file(F, "def f():\n  try:\n    import @os\n  finally:\n    return 1\n"),
        [Some(0)]
    );
}

#[test]
fn a_function_is_followed_to_another_file_and_its_copy_is_new() {
    let (old, both) = ([H, F].concat(), ["B = 2\n", F].concat());
    let old = [("a", &*old), ("b", "B = 2\n")];
    assert_eq!(matched(&old, &[("a", H), ("b", &both)]), [Some(0)]);
    assert_eq!(matched(&old, &[old[0], ("b", &both)]), [Some(0), None]);
}

#[test]
fn a_long_block_is_followed_into_another_function() {
    let block =
        "  total = price(order, tax)\n  if total == @None:\n    raise Missing(order.id, total)\n";
    let (old, new) =
        (["def f():\n", block].concat(), ["def f():\n  g()\ndef g():\n", block].concat());
    assert_eq!(in_one_file(&old, &new), [Some(0)]);
}

#[test]
fn a_file_is_followed_through_a_rename_with_or_without_edits() {
    assert_eq!(matched(&[("a", "import @os\n")], &[("b", "import @os\n")]), [Some(0)]);
    let (old, new) = (["import @os\nA = 1\n", H].concat(), ["B = 2\n", H, "import @os\n"].concat());
    assert_eq!(matched(&[("a", &old)], &[("b", &new)]), [Some(0)]);
}

#[test]
fn equal_files_in_a_renamed_folder_are_told_by_their_paths() {
    let new = [("new/a/init", F), ("new/b/init", F)];
    assert_eq!(matched(&[("old/b/init", F)], &new), [None, Some(0)]);
}

#[test]
fn a_finding_about_the_whole_file_outlasts_its_first_line() {
    assert_eq!(in_one_file("@first\nsecond\n", "@other\nsecond\n"), [Some(0)]);
}

#[test]
fn equal_lines_keep_their_order_when_some_of_them_gain_a_comment() {
    for count in [2, 20, 60, 500] {
        let line = |at: usize| if at.is_multiple_of(7) { "x = @a # note\n" } else { "x = @a\n" };
        let (old, new) = ("x = @a\n".repeat(count), String::from_iter((0..count).map(line)));
        let found = in_one_file(&format!("p\n{old}q\n"), &format!("r\n{new}s\n"));
        assert_eq!(found, Vec::from_iter((0..count).map(Some)));
    }
}

#[test]
fn thousands_of_equal_lines_are_matched_in_order() {
    let (lines, count) = ("x = a == @None\n".repeat(3000), 3000);
    let new = ["top\n", &lines.replacen('\n', " # note\n", 1500), "x = a == @None\n"].concat();
    let found = in_one_file(&lines, &new);
    assert_eq!(found.iter().flatten().count(), count);
}

/// Functions that differ only in their names are shuffled over two files, copied and respaced.
#[test]
fn each_finding_follows_its_own_function() {
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let lay_out = |names: &[usize], random: &mut fastrand::Rng| {
            let mut function = |name| {
                let space = ["", " ", "  "][random.usize(..3)];
                format!("def f{name}(a):\n  b ={space}a + 1\n  return{space}(b == @None)\n\n")
            };
            let texts = Vec::from_iter(names.iter().map(&mut function));
            let (a, b) = texts.split_at(random.usize(..=names.len()));
            [a.concat(), b.concat()]
        };
        let old = Vec::from_iter(0..random.usize(1..8));
        let mut new = Vec::from_iter(0..old.len() + random.usize(..3));
        random.shuffle(&mut new);
        let (before, after) = (lay_out(&old, &mut random), lay_out(&new, &mut random));
        let found =
            matched(&[("a", &before[0]), ("b", &before[1])], &[("a", &after[0]), ("c", &after[1])]);
        let wanted =
            Vec::from_iter(new.iter().map(|name| Some(*name).filter(|it| old.contains(it))));
        assert_eq!(found, wanted, "seed {seed}: {before:?} {after:?}");
    }
}

#[test]
fn any_two_texts_give_each_old_finding_at_most_once() {
    let pieces = ["@", "a", "b", "é", " ", "  ", "\n", "\r\n", ",", ":", "\u{feff}", "a b c d\n"];
    for seed in 0..3000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let [a, b, c, d] = [(); 4].map(|()| {
            String::from_iter((0..random.usize(..30)).map(|_| pieces[random.usize(..pieces.len())]))
        });
        let found = matched(&[("a", &a), ("b", &b)], &[("a", &c), ("c", &d)]);
        let distinct = HashSet::<_>::from_iter(found.iter().flatten());
        assert_eq!(distinct.len(), found.iter().flatten().count(), "seed {seed}");
    }
}
