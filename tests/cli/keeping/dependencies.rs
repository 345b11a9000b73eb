//! What an isolated run's worktree gets of the checkout's ignored files.

use crate::sandbox::{Sandbox, files_in};
use crate::speed::{STRICT, verified};
use crate::walking::three_fixes;

const THERE: &str = "~/.cache/git-fix/*/git-fix-isolate";

fn with_ignored(patterns: &str, script: &str) -> Sandbox {
    let repo = three_fixes();
    repo.write(".gitignore", patterns.replace(' ', "\n"));
    repo.commit_all();
    repo.sh(script);
    repo
}

#[track_caller]
fn assert_guards(repo: &Sandbox, gate: &str, more: &[&str]) {
    let ran = repo.walk(gate, &[&["--wip", "isolate"], more].concat());
    assert_eq!(ran.fates(), ["fixed", "regression", "fixed"], "{ran}");
}

#[test]
fn packages_and_small_files_are_there_and_build_output_is_not() {
    let there = "node_modules/left/index.js web/node_modules/@scope/pad/x vendor/gem/x .env gen/deep/version.py";
    let absent =
        "build/made dist/made target/CACHEDIR.TAG cache/CACHEDIR.TAG node_modules/.cache/x a.o";
    let repo = with_ignored(
        "node_modules/ vendor/ .env gen build dist target cache *.o data",
        &format!(
            "for f in {there} {absent} data/small; do mkdir -p $(dirname $f); echo x >$f; done"
        ),
    );
    std::fs::File::create(repo.root.join("data/huge")).unwrap().set_len(1 << 36).unwrap();
    let gate = format!(
        "cat {there} && ! ls {absent} data 2>/dev/null | grep . && ! git status -s | grep '^?' && {STRICT}"
    );
    assert_guards(&repo, &gate, &["--jobs", "2"]);
    assert_eq!(verified(&repo, "HEAD"), "each each");
}

#[test]
fn a_workspace_package_is_the_worktrees() {
    let link = "mkdir -p node_modules/@shop; ln -s ../.. node_modules/@shop/near; ln -s $PWD node_modules/far";
    let repo = with_ignored("node_modules", link);
    // As node does for a package's own imports, `cd -P` goes by the real path.
    repo.sh("mkdir -p node_modules/loader/lib; touch node_modules/loader/lib/x");
    for package in ["@shop/near", "far", "loader/lib && cd -P ../../far"] {
        assert_guards(&repo, &format!("cd -P node_modules/{package} && {STRICT}"), &[]);
        repo.fix(&["undo"]).ok();
    }
}

#[test]
fn what_is_done_to_them_in_the_worktree_does_not_reach_the_checkout() {
    let repo = with_ignored(
        "node_modules .env",
        "mkdir -p node_modules/left node_modules/.made; echo x | tee .env node_modules/.made/x >node_modules/left/x",
    );
    repo.write(
        ".git-fix.yaml",
        "setup: cat node_modules/left/x && rm -r node_modules/* && mkdir node_modules/own",
    );
    let before = files_in(&repo.root.join("node_modules"));
    assert_guards(
        &repo,
        &format!(
            "echo more | tee -a .env >node_modules/.made/x && ls node_modules/own && {STRICT}"
        ),
        &[],
    );
    assert_eq!(
        (files_in(&repo.root.join("node_modules")), repo.read(".env")),
        (before, "x\n".into())
    );
}

#[test]
fn copies_are_private_and_go_with_the_run_or_its_recovery() {
    let repo = with_ignored(".env", "echo SECRET >.env");
    let copies = "grep -rl SECRET ~/.cache | wc -l";
    repo.walk("kill -9 $PPID", &["--wip", "isolate"]);
    assert_eq!(repo.sh(&format!("{copies}; ls -ld {THERE}/.. | cut -c1-10")), "1\ndrwx------");
    assert_eq!(repo.sh(&format!("git fix recover >&2; {copies}")), "0");
    repo.write(".env", "SECRET 2\n");
    assert_guards(&repo, &format!("grep -q 2 .env && touch .env && {STRICT}"), &[]);
    assert_eq!(repo.sh(copies), "0");
}

#[test]
fn a_program_on_the_path_is_the_worktrees() {
    let repo = three_fixes();
    repo.script("bin/check", &format!("cd $(dirname $0)/.. && {STRICT}"));
    repo.commit_all();
    let ran = repo.run(
        "PATH=$PWD/bin:$PATH git fix walk ../report.json --yes --json --wip isolate --test check",
    );
    assert_eq!(ran.fates(), ["fixed", "regression", "fixed"], "{ran}");
}

#[test]
fn a_file_that_is_left_by_request_is_there_and_the_commit_says_so() {
    let repo = three_fixes();
    repo.sh("echo 'wip: {leave: [helper]}' >.git-fix.yaml; touch helper");
    assert_guards(&repo, &format!("[ -e helper ] && {STRICT}"), &[]);
    assert_eq!(verified(&repo, "HEAD"), "dirty dirty");
}

/// `total` has three fixes, of which the second breaks a test. So does the user's unfinished edit.
fn with_package(tests: &[(&str, &str)], total: (&str, &str)) -> Sandbox {
    let repo = Sandbox::with(&[tests, &[total]].concat());
    repo.report(
        &[["11", "12"], ["22", "23"], ["33", "34"]].map(|[old, new]| [total.0, "R", old, new]),
    );
    repo.write(total.0, format!("{}half typed (\n", total.1));
    repo
}

fn python_package() -> Sandbox {
    let test = "import till\nassert till.TOTAL == 22\n";
    let files = [("tests/check.py", test), (".gitignore", ".venv/\nbuild/\n__pycache__/\n")];
    with_package(&files, ("src/till/__init__.py", "A = 11\nTOTAL = 22\nC = 33\n"))
}

/// The kinds of editable install: a folder of links, the code on the path, and a finder.
const EDITABLE: [&str; 3] = [
    "links=$PWD/build/__editable__.till/till; mkdir -p $links; ln -s $PWD/src/till/*.py $links; dirname $links >$site/till.pth",
    "echo $PWD/src >$site/till.pth",
    "echo 'import finder' >$site/till.pth; cat >$site/finder.py <<E
import sys, importlib.util as u
class F:
    def find_spec(self, name, path=None, target=None):
        if name == 'till': return u.spec_from_file_location(name, '$PWD/src/till/__init__.py')
sys.meta_path.append(F())
E",
];

#[test]
#[ignore = "needs python3"]
fn an_editable_install_imports_the_worktrees_code() {
    for (install, venv) in EDITABLE.iter().flat_map(|it| [(it, ".venv"), (it, "~/env")]) {
        let repo = python_package();
        repo.sh(&format!("python3 -m venv --without-pip {venv}; site=$(echo {venv}/lib/*/site-packages)\n{install}"));
        assert_guards(&repo, &format!("{venv}/bin/python tests/check.py"), &[]);
    }
}

#[test]
#[ignore = "needs python3"]
fn a_python_that_takes_its_tests_from_the_checkout_does_not_prove_the_worktree() {
    for gate in [
        "cd ~/repo && ~/env/bin/python tests/check.py",
        "~/env/bin/python -c 'import till' ~/repo/tests",
    ] {
        let repo = python_package();
        repo.sh(&format!("git checkout -q .; python3 -m venv --without-pip ~/env; site=$(echo ~/env/lib/*/site-packages); {}", EDITABLE[1]));
        let ran = repo.walk(gate, &["--wip", "isolate"]).exits(1);
        assert_eq!(ran.json()["error"]["code"], "gates-miss-worktree", "{gate}");
    }
}

#[test]
#[ignore = "needs python3"]
fn what_a_script_of_the_environment_installs_does_not_reach_it() {
    for venv in ["repo/.venv", "env"] {
        let repo = python_package();
        let venv = repo.home.join(venv);
        let path = venv.display();
        repo.sh(&format!(
            "python3 -m venv --without-pip {path}; site=$(echo {path}/lib/*/site-packages); {}",
            EDITABLE[1]
        ));
        let install = "import sysconfig; open(sysconfig.get_path('purelib') + '/till.pth', 'w')";
        repo.write(venv.join("bin/add"), format!("#!{path}/bin/python\n{install}\n"));
        repo.sh(&format!("chmod +x {path}/bin/add; echo 'setup: add' >.git-fix.yaml"));
        let before = files_in(&venv);
        // As a test does that starts Python with an environment of its own.
        let gate = "env -i $(command -v python) tests/check.py";
        let ran = repo.run(&format!(". {path}/bin/activate; git fix walk ../report.json --yes --json --wip isolate --test '{gate}'"));
        assert_eq!(ran.fates(), ["fixed", "regression", "fixed"], "{ran}");
        assert!(files_in(&venv) == before);
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_step_before_the_tests_does_not_prove_what_they_read() {
    let test = "import till\ndef test_total(): assert till.TOTAL == 22\n";
    let files = [("tests/test_till.py", test), (".gitignore", "__pycache__/\n")];
    let repo = with_package(&files, ("src/till.py", "A = 11\nTOTAL = 22\nC = 33\n"));
    repo.sh("mkdir ~/installed; git show :src/till.py >~/installed/till.py");
    let gate = |path| format!("python3 -m compileall -q src && PYTHONPATH={path} pytest -q");
    repo.walk(&gate("~/installed"), &["--wip", "isolate"])
        .exits(1)
        .stderr_has("do not test that tree");
    assert_guards(&repo, &gate("src"), &[]);
}

#[test]
#[ignore = "needs python3"]
fn a_module_that_is_not_committed_cannot_be_imported() {
    for install in EDITABLE {
        let repo = python_package();
        repo.report(&[["src/till/__init__.py", "R", "A = 11", "from . import helper"]]);
        repo.sh(&format!("touch src/till/helper.py; python3 -m venv --without-pip .venv; site=$(echo .venv/lib/*/site-packages)\n{install}"));
        assert_eq!(
            repo.walk(".venv/bin/python tests/check.py", &["--wip", "isolate"]).fates(),
            ["regression"]
        );
    }
}

#[test]
#[ignore = "needs vitest"]
fn vitest_runs_with_the_checkouts_packages() {
    let test = "import {test, expect} from 'vitest'; import {total} from './till.js';\n\
        test('total', () => expect(total).toBe(22));\n";
    let files = [
        ("till.test.js", test),
        (".gitignore", "node_modules\n"),
        ("package.json", r#"{"type": "module"}"#),
    ];
    let repo =
        with_package(&files, ("till.js", "let a = 11;\nexport let total = 22;\nlet c = 33;\n"));
    repo.sh("ln -s \"$(dirname \"$(command -v vitest)\")/..\" node_modules");
    assert_guards(&repo, "node_modules/.bin/vitest run", &[]);
}
