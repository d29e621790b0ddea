"""Example grammars, which the editor offers as starting points."""

from raamsim.data.grammar.source import Grammar

_PAIRED = """\
# English to Japanese. After => comes the translation.
S -> Subject Tense Object
  => Subject 'ga' Object 'o' Tense
Subject -> 'the' Noun => Noun
Object -> 'the' Noun => Noun
Tense -> Present | Past

Noun -> 'dog' => 'inu' | 'cat' => 'neko'
  | 'bird' => 'tori' | 'horse' => 'uma'
  | 'child' => 'kodomo' | 'teacher' => 'sensei'
Present -> 'sees' => 'miru' | 'chases' => 'ou'
  | 'helps' => 'tasukeru'
Past -> 'saw' => 'mita' | 'chased' => 'otta'
  | 'helped' => 'tasuketa'
"""
_TREES = """\
# Brackets make a tree. A Tree can hold another,
# so the grammar is cut at the depth that you choose.
Tree -> (Word Word) | (Word Tree) | (Tree Word)
Word -> 'a' | 'b' | 'c' | 'd' | 'e' | 'f'
"""
_DE_MORGAN = """\
# De Morgan's laws, from trees to trees.
# /1 and /2 tell two uses of a symbol apart.
Law -> ('not' (Term/1 'and' Term/2))
       => (('not' Term/1) 'or' ('not' Term/2))
     | ('not' (Term/1 'or' Term/2))
       => (('not' Term/1) 'and' ('not' Term/2))
Term -> Letter | ('not' Letter)
Letter -> 'p' | 'q' | 'r' | 's' | 't'
"""

_AGREEMENT = """\
# A verb agrees with its subject, past any clause.
# A clause can hold another clause.
S -> One Verb1 | Many VerbN
One -> 'the' Noun1 | 'the' Noun1 'that' S
Many -> 'the' NounN | 'the' NounN 'that' S
Noun1 -> 'dog' | 'cat' | 'bird'
NounN -> 'dogs' | 'cats' | 'birds'
Verb1 -> 'sees' | 'hears'
VerbN -> 'see' | 'hear'
"""
_LOGIC = """\
# Expressions of logic. T makes the true ones, and F the false ones.
# After => comes the answer.
Question -> T => 'true' | F => 'false'
T -> 'true' [0.5] | ('not' F)
   | ('and' T T) | ('or' T T) | ('or' T F) | ('or' F T)
F -> 'false' [0.5] | ('not' T)
   | ('or' F F) | ('and' F F) | ('and' T F) | ('and' F T)
"""

EXAMPLES = {
    "Subject, verb and object, translated": Grammar(grammar=_PAIRED),
    "Recursive trees": Grammar(grammar=_TREES, depth=5),
    "De Morgan's laws": Grammar(grammar=_DE_MORGAN),
    "Sentences whose verbs agree": Grammar(grammar=_AGREEMENT, depth=3),
    "Logic: true or false?": Grammar(grammar=_LOGIC, makes="questions", depth=3),
}
