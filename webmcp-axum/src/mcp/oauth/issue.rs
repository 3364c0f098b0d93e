//! The token endpoint, and revocation.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::Url;

use super::grants::{CODE_LIFETIME, Connection};
use super::token::{ACCESS, CODE, REFRESH, Token, seconds};
use super::{Error, Grants, Params, digest, is_resource};
use crate::mcp::random_id;
use crate::once::now;

const ACCESS_LIFETIME: Duration = Duration::from_secs(3600);

/// For how long a refresh token works after it was replaced. Clients refresh with one token in several calls at once.
const GRACE: Duration = Duration::from_secs(300);

/// How many of a grant's refresh tokens can be within that time.
const MOST_REPLACED: usize = 64;

fn invalid(description: &'static str) -> Error {
    Error::new("invalid_grant", description)
}

/// `resource` is the URL of the endpoint that this request is beneath.
pub(super) async fn issue(grants: &Grants, resource: &str, params: &Params<'_>) -> Result<Value, Error> {
    let (kind, given) = match params.get("grant_type") {
        Some("authorization_code") => (CODE, params.get("code")),
        Some("refresh_token") => (REFRESH, params.get("refresh_token")),
        Some(_) => {
            return Err(Error::new("unsupported_grant_type", "Use authorization_code or refresh_token."));
        }
        None => return Err(Error::request("Send a URL-encoded form with a grant_type.")),
    };
    let given = given.ok_or(Error::request("The code or the refresh_token is missing."))?;
    let found = grants
        .find(given)
        .await?
        .filter(|(token, found)| token.kind == kind && found.grant.resource == resource);
    let (token, mut connection) = found.ok_or(invalid("It is unknown here, has expired or was revoked."))?;
    check_client(&connection, params)?;
    if !is_resource(params.get("resource"), resource) {
        return Err(Error::new("invalid_target", "The resource must be the MCP endpoint's URL."));
    }
    if kind == CODE {
        redeem(grants, &mut connection, params).await?;
    } else {
        rotate(grants, &mut connection, token.number).await?;
    }

    let Connection { grant, state } = connection;
    let access =
        Token { kind: ACCESS, number: seconds(now() + ACCESS_LIFETIME), nonce: &random_id(), ..token };
    Ok(json!({
        "access_token": access.sign(&state.salt),
        "token_type": "Bearer",
        "expires_in": ACCESS_LIFETIME.as_secs(),
        "refresh_token": Token { kind: REFRESH, number: state.latest, ..token }.sign(&state.salt),
        "scope": if grant.can_write { "read write" } else { "read" },
    }))
}

/// Some clients do not name themselves when they refresh or revoke.
fn check_client(connection: &Connection, params: &Params<'_>) -> Result<(), Error> {
    let is_own = params.get("client_id").is_none_or(|id| digest(id) == connection.grant.client);
    if is_own { Ok(()) } else { Err(invalid("It was issued to another client.")) }
}

/// Spends a code, but only once the whole request is known to be its client's and all else has been saved.
async fn redeem(grants: &Grants, connection: &mut Connection, params: &Params<'_>) -> Result<(), Error> {
    let verifier = params.get("code_verifier").filter(|_| params.get("client_id").is_some());
    let verifier = verifier.ok_or(Error::request("The client_id or the code_verifier is missing."))?;
    if URL_SAFE_NO_PAD.encode(Sha256::digest(verifier)) != connection.state.challenge {
        return Err(invalid("The code_verifier is wrong."));
    }
    let is_same = |uri: &str| Url::parse(uri).is_ok_and(|uri| uri.as_str() == connection.state.redirect_uri);
    if !params.get("redirect_uri").is_none_or(is_same) {
        return Err(invalid("The redirect_uri is not the one that the code was sent to."));
    }
    connection.state.last_used = Some(now());
    grants.save(connection).await?;
    if now() > connection.grant.created + CODE_LIFETIME || !grants.spend_code(&connection.grant).await? {
        grants.end(connection).await?;
        return Err(invalid("The code has expired or was used already, so its connection has ended."));
    }
    Ok(())
}

/// Replaces the latest refresh token, and accepts one that was replaced a moment ago.
///
/// Replicas need no lock for this. They count to the same number, and a slow write can only set `latest` back.
async fn rotate(grants: &Grants, connection: &mut Connection, number: u64) -> Result<(), Error> {
    let state = &mut connection.state;
    state.replaced.retain(|(_, at)| now() <= *at + GRACE);
    if number >= state.latest {
        state.replaced.drain(..state.replaced.len().saturating_sub(MOST_REPLACED - 1));
        state.replaced.push((number, now()));
        (state.latest, state.last_used) = (number + 1, Some(now()));
        grants.save(connection).await?;
    } else if !state.replaced.iter().any(|(replaced, _)| *replaced <= number) {
        // Two parties have this grant's tokens, and one of them is a thief.
        grants.end(connection).await?;
        return Err(invalid("The refresh_token was replaced, so its connection has ended."));
    }
    Ok(())
}

/// Ends a token's grant. As RFC 7009 asks, an unknown token is no error.
pub(super) async fn revoke(grants: &Grants, params: &Params<'_>) -> Result<(), Error> {
    let token = params.get("token").ok_or(Error::request("The token is missing."))?;
    if let Some((_, connection)) = grants.find(token).await?.filter(|(token, _)| token.kind != CODE) {
        check_client(&connection, params)?;
        grants.end(&connection).await?;
    }
    Ok(())
}
