//! `publish`, claims and the guard, in a checkout that several writers share.
