"""Reading other people's files of sentences, trees and word codes."""
