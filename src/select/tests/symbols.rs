use super::*;

#[test]
fn rust_constants() {
    let text = "const A: u32 = 30;\nstatic B: &str = r#\"x\"y\"#;\nmod m { pub const C: f64 = -1.50_f64; }\n\
                impl<T> Pool<T> { const MAX: u8 = 0x1f; fn new() -> Self { Self { size: 8 } } }\n\
                enum E { X = 4 }\nconst T: Duration = Duration::from_secs(5);\nconst N: u8 = 2 * 3;\n";
    let cases = [
        ("A", "30"),
        ("B", "x\"y"),
        ("m::C", "-1.50"),
        ("C", "-1.50"),
        ("Pool.MAX", "0x1f"),
        ("Pool.new.size", "8"),
        ("E.X", "4"),
        ("T", "5"),
    ];
    assert_values("lib.rs", text, symbol, &cases);
    assert_eq!(
        selected("lib.rs", text, &symbol("N")).value.as_deref(),
        Some("6")
    );
}

#[test]
fn python_constants() {
    let text = "A: int = 1_000\nB = C = 'x'\nD = {'port': 80}\nF = f'{A}'\nclass K:\n    N = \"\"\"a\nb\"\"\"\n\
                \x20   def get(self, timeout=2.5):\n        A = 2\n";
    let cases = [
        ("A", "1_000"),
        ("B", "x"),
        ("D.port", "80"),
        ("K.N", "a\nb"),
        ("get.timeout", "2.5"),
    ];
    assert_values("a.py", text, symbol, &cases);
    assert_eq!(selected("a.py", text, &symbol("F")).value, None);
}

#[test]
fn script_constants() {
    let text = "export const A = 30, B = `x`;\nconst o = { 'max-age': 5, in: { n: 10n } };\n\
                class K { static N = 'y'; m(t = 2) {} }\nexports.Z = true\n";
    let cases = [
        ("A", "30"),
        ("B", "x"),
        ("o.max-age", "5"),
        ("o.in.n", "10"),
        ("K.N", "y"),
        ("K.m.t", "2"),
        ("Z", "true"),
    ];
    for path in ["a.js", "a.ts", "a.tsx"] {
        assert_values(path, text, symbol, &cases);
    }
    let text = "enum E { X = 1 }\nconst P: string = 'p' as const;\n";
    assert_values("a.ts", text, symbol, &[("E.X", "1"), ("P", "p")]);
}

#[test]
fn go_and_java_constants() {
    let text = "package p\nconst (\n\tA, B = 1, \"b\"\n\tT = 30 * time.Second\n)\nvar D = C{Port: 80}\n\
                func (s *S[T]) Run() { const n = 3 }\n";
    let cases = [
        ("A", "1"),
        ("B", "b"),
        ("T", "30"),
        ("D.Port", "80"),
        ("S.Run.n", "3"),
    ];
    assert_values("a.go", text, symbol, &cases);
    let text = "package p\nvar E = time.Duration(168) * time.Hour\n";
    assert_values("a.go", text, symbol, &[("E", "168")]);
    let text = "class K { long T = MINUTES.toMillis(10); K() { n = 2; m += 3; } }\n";
    assert_values("K.java", text, symbol, &[("T", "10"), ("K.K.n", "2")]);
    assert_eq!(selected("K.java", text, &symbol("m")).value, None);
    let text =
        "class K { static final long A = 30L, B = 0xFF; interface I { String S = \"s\"; } }\n";
    assert_values(
        "K.java",
        text,
        symbol,
        &[("K.A", "30"), ("B", "0xFF"), ("I.S", "s")],
    );
}

/// Each case is a file, then the same laid out anew, then edits that change its meaning.
#[test]
fn only_meaning_changes_a_definition() {
    let cases: [(&str, &[&str]); 8] = [
        (
            "a.rs",
            &[
                "#[inline] fn f() { g(1, (2,), \"a b\") }",
                "fn e() {}\n/// Doc.\n#[inline]\n// c\nfn f() {\n  g(\n 1, /* c */ (2,),\n \"a b\",\n )\n}\n",
                "fn f() { g(1, (2,), \"a b\") }",
                "#[inline] fn f() { g(1, (2), \"a b\") }",
                "#[inline] fn f() { g(1, (2,), \"a  b\") }",
            ],
        ),
        (
            "a.py",
            &[
                "@d\ndef f():\n  if a:\n    b('x')\n  return\n  c\n",
                "class K:\n\t@d\n\tdef f():\n\t\t'''Doc.'''\n\t\tif a: b(\"x\",)  # c\n\n\t\treturn; c\n\t\t# c\n\tz = 1\n",
                "@d\ndef f():\n  if a:\n    b('x')\n    return\n  c\n",
                "@d\ndef f():\n  if a:\n    b('x')\n  return c\n",
                "def f():\n  if a:\n    b('x')\n  return\n  c\n",
            ],
        ),
        (
            "a.ts",
            &[
                "function f() { let a = 'x'; return a + ++b; }",
                "export function f() {\n  // c\n  let a = \"x\"\n  return a + ++b\n}\n",
                "function f() { let a = 'x'; return\na + ++b; }",
                "function f() { let a = 'x'; return a++ + b; }",
            ],
        ),
        (
            "a.go",
            &[
                "package p\nfunc f() { a(); b(1) }\n",
                "package p\n// c\nfunc f() {\n\ta() // c\n\tb(\n1,\n)\n}\n",
                "package p\nfunc f() { a(); b(2) }\n",
            ],
        ),
        (
            "a.go",
            &[
                "package p\nconst (\ne = iota\nf\n)\n",
                "package p\nconst (\n\te = iota // c\n\tf\n)\n",
                "package p\nconst (\nd = iota\ne\nf\n)\n",
            ],
        ),
        (
            "K.java",
            &[
                "class K { int f() { return 1; } }",
                "class K {\n/** Doc. */\nint f() {\nreturn 1; // c\n}\nint g; }",
                "class K { private int f() { return 1; } }",
            ],
        ),
        (
            "a.rs",
            &[
                "const f: D = Duration::from_secs(5);",
                "const f: D =\n    Duration::from_secs(5);",
                "const f: D = Duration::from_millis(5);",
            ],
        ),
        (
            "a.rs",
            &[
                "const f: u8 = 5;",
                "pub const f: u64 = 5u64;",
                "const f: u8 = 6;",
            ],
        ),
    ];
    for (path, texts) in cases {
        let digest = |text| selected(path, text, &symbol("f")).digest;
        assert_eq!(digest(texts[0]), digest(texts[1]), "{}", texts[1]);
        for changed in &texts[2..] {
            assert_ne!(digest(texts[0]), digest(changed), "{changed}");
        }
    }
}

#[test]
fn an_ambiguous_or_missing_name_is_refused() {
    let text = "impl A { fn run() {} }\nimpl B { fn run() {} }\n";
    assert_refused(
        "a.rs",
        text,
        &symbol("run"),
        &["A.run (line 1), B.run (line 2)"],
    );
    assert_refused(
        "a.rs",
        text,
        &symbol("rnu"),
        &["no symbol rnu", "--symbol A.run?"],
    );
    assert_refused(
        "a.rs",
        "#[cfg(a)] const X: u8 = 1;\n#[cfg(b)] const X: u8 = 2;\n",
        &symbol("X"),
        &["X[0] (line 1), X[1] (line 2)"],
    );
    let text = "#[cfg(a)] const X: u8 = 1;\n#[cfg(b)] const X: u8 = 2;\n";
    assert_values("a.rs", text, symbol, &[("X[1]", "2")]);
    assert_refused(
        "a.rs",
        "fn f() { let = ; }",
        &symbol("f"),
        &["syntax error"],
    );
    assert_refused(
        "a.zig",
        "int f;",
        &symbol("f"),
        &["language of a.zig", "--pattern"],
    );
}

/// In each case the last line assigns again.
#[test]
fn a_reassigned_variable_is_refused() {
    for (path, name, text) in [
        ("a.js", "X", "let X = 30;\nX *= 2;"),
        ("a.js", "X", "let X = 30;\nfunction f() { X++ }"),
        ("a.js", "X", "let X = 30;\nif (a) { X = 2 }"),
        ("a.js", "X[0]", "var X = 30;\nif (a) { var X = 2 }"),
        ("a.js", "X", "let X = 30;\n({ a: [X] } = o);"),
        ("a.js", "X", "let X = 30;\nfor (X of a) {}"),
        ("a.js", "X", "let X = 30;\nclass K { X = 1; m() { X-- } }"),
        ("a.ts", "o.a", "const o = { a: 1 };\no.a += 1;"),
        ("a.ts", "o.a", "let o = { a: 1 };\no = load();"),
        ("a.ts", "K.n", "class K { n = 1;\nm() { this.n = 2 } }"),
        ("a.py", "X", "X = 1\nX += 1"),
        ("a.py", "X[0]", "X = 1\nif a: X = 2"),
        ("a.py", "X", "X = 1\ndef f():\n  global X\n  X = 2"),
        (
            "a.py",
            "f.x",
            "def f():\n  x = 1\n  def g():\n    nonlocal x\n    x = 2",
        ),
        ("a.py", "X", "X = 1\nX, Y = f()"),
        ("a.py", "X", "X = 1\nfor X in a: pass"),
        ("a.py", "X", "X = 1\nwith a as X: pass"),
        ("a.py", "X", "X = 1\nif a: from local import Y, X"),
        ("a.py", "D.k", "D = {'k': 1}\nD['k'] = 2"),
        ("a.py", "K.N", "class K:\n  N = 1\nK.N = 2"),
        (
            "a.rs",
            "X",
            "static mut X: u8 = 1;\nfn f() { unsafe { X += 1 } }",
        ),
        ("a.rs", "f.x", "fn f() { let mut x = 1;\nif a { x = 2; } }"),
        ("a.go", "X", "package p\nvar X = 1\nfunc init() { X++ }"),
        (
            "a.go",
            "X",
            "package p\nvar X = 1\nfunc f() { if X := 1; a {}; a, X = g() }",
        ),
        (
            "K.java",
            "K.n",
            "class K { int n = 1;\nvoid f(int n) { this.n = n; } }",
        ),
        (
            "K.java",
            "K.n",
            "class K { static int n = 1;\nstatic { n <<= 1; } }",
        ),
    ] {
        let said = format!("reassigned at line {}", text.lines().count());
        assert_refused(path, text, &symbol(name), &[&said]);
    }
    let listed = Document::new("a.js", "let X = 30;\nX++;").literals();
    assert_eq!(listed.unwrap(), []);
}

#[test]
fn a_list_whose_items_its_file_changes_is_refused() {
    for (path, text) in [
        ("a.py", "L = ['a', 'b']\nif x: L.append('c')"),
        ("a.py", "L = {'a': 1}\nL['c'] = 2"),
        ("a.js", "const L = ['a', 'b'];\nL.push('c');"),
        ("a.rb", "L = ['a', 'b']\nL << 'c'"),
        ("a.php", "<?php $L = ['a', 'b'];\n$L[] = 'c';"),
        (
            "a.cpp",
            "std::vector<int> L = {1, 2};\nvoid f() { L.push_back(3); }",
        ),
    ] {
        assert_refused(path, text, &symbol("L[]"), &["items changed at line 2"]);
    }
    for (path, text) in [
        (
            "a.py",
            "L = ['a', 'b']\n# L.append('c')\nXL.append(L[0] == 'L.pop()')",
        ),
        (
            "a.js",
            "const L = ['a', 'b'];\nL.includes(x); L.concat('c');",
        ),
        ("a.c", "const char *L[] = {\"a\", \"b\"};"),
    ] {
        assert_values(path, text, symbol, &[("L[]", "a, b")]);
    }
}

#[test]
fn assigning_to_something_else_of_that_name_is_no_reassignment() {
    for (path, name, text) in [
        (
            "a.js",
            "X[0]",
            "const X = 1; function f(X) { X++ } o.X = 2; { let X; X = 3 }",
        ),
        (
            "a.js",
            "X",
            "const X = 1; for (let X of a) { X++ } g(X => X++)",
        ),
        ("a.ts", "X", "const X = 1; function f(X: number) { X++ }"),
        ("a.js", "f.t", "function f(t = 1) { t *= 1000 }"),
        (
            "a.py",
            "X",
            "X = 1\ndef f():\n  X = 2\ndef g():\n  global X\n  return X\n",
        ),
        (
            "a.py",
            "f.t[0]",
            "def f(self, t=1):\n  t = t or 2\n  self.t = t\n",
        ),
        (
            "a.rs",
            "P.new.n",
            "impl P { fn new() -> P { P { n: 1 } } fn set(&mut self) { self.n = 2 } }",
        ),
        (
            "a.go",
            "X",
            "package p\nvar X = 1\nfunc f() { X := 2; X++ }\n",
        ),
        ("K.java", "K.K.n", "class K { final int n; K() { n = 1; } }"),
        (
            "K.java",
            "K.n",
            "class K { int n = 1; void f(int n) { n++; } }",
        ),
    ] {
        assert_values(path, text, symbol, &[(name, "1")]);
    }
}
