import { LockOpen, Plus, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { ROLE_NAMES, session } from "../../access/rights";
import { change } from "../../api/client";
import type { Key } from "../../api/types";
import { byText, matchesWords } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { FormDialog } from "../../ui/Dialog";
import { SearchBox } from "../../ui/fields";
import { Card, joined, Row } from "../../ui/layout";
import { Empty, List } from "../../ui/states";
import { AddFirstKey, AddKey } from "./AddKey";
import { Invitation } from "./Invitation";
import { KeylessTeachers } from "./KeylessTeachers";
import { keyUrl, useKeys } from "./keyList";

const SEARCHABLE_FROM = 13;

function OpenServer() {
  const [adding, setAdding] = useState(false);
  return (
    <div class="card">
      <Empty
        icon={LockOpen}
        title={t("This server has no keys")}
        text={t(
          "Whoever reaches it may do everything. The first key locks it. After that you can give teachers, staff and devices keys of their own.",
        )}
      >
        <button class="button primary" onClick={() => setAdding(true)}>
          {t("Add the first key")}
        </button>
      </Empty>
      {adding && <AddFirstKey onClose={() => setAdding(false)} />}
    </div>
  );
}

function KeyList() {
  const site = useSite();
  const { data: keys, error } = useKeys();
  const [search, setSearch] = useState("");
  const [adding, setAdding] = useState(false);
  const [inviting, setInviting] = useState<string>();
  const [revoking, setRevoking] = useState<string>();
  const good = keys?.filter((key) => !key.revoked_at).sort(byText((key) => key.name));
  const revoked = keys?.filter((key) => key.revoked_at).reverse() ?? [];
  const isOwn = (key: Key) => key.name === session.value?.name;
  const detailOf = ({ role, site_id }: Key) =>
    joined(t(ROLE_NAMES[role]), site_id === site.id ? site.name : (site_id ?? t("All sites")));
  return (
    <>
      {good && <KeylessTeachers keys={good} />}
      <Card
        title={t("Keys")}
        text={t("Who may sign in or send, and what they may do.")}
        actions={
          <>
            {((good?.length ?? 0) >= SEARCHABLE_FROM || search) && (
              <SearchBox label={t("Search")} value={search} onChange={setSearch} />
            )}
            <button class="button primary" onClick={() => setAdding(true)}>
              <Plus />
              {t("Add a key")}
            </button>
          </>
        }
      >
        <List
          of={{ data: good?.filter((key) => matchesWords(search, key.name, detailOf(key))), error }}
          first={40}
          empty={t("Nothing matches.")}
        >
          {(key) => (
            <Row key={key.name} title={key.name} detail={joined(detailOf(key), isOwn(key) && t("your key"))}>
              <button
                class="button"
                aria-label={t("Invite {name}", { name: key.name })}
                onClick={() => setInviting(key.name)}
              >
                {t("Invite")}
              </button>
              <div class="row-actions">
                <button
                  class="icon-button"
                  title={t("Revoke")}
                  aria-label={t("Revoke {name}", { name: key.name })}
                  disabled={isOwn(key)}
                  onClick={() => setRevoking(key.name)}
                >
                  <Trash2 />
                </button>
              </div>
            </Row>
          )}
        </List>
        {revoked.length > 0 && (
          <details>
            <summary>{t("Revoked keys")}</summary>
            <List of={{ data: revoked }} first={10} empty="">
              {(key, index) => (
                <Row
                  key={index}
                  title={key.name}
                  detail={joined(detailOf(key), t("revoked {time}", { time: site.when(key.revoked_at) }))}
                />
              )}
            </List>
          </details>
        )}
      </Card>
      {adding && <AddKey onClose={() => setAdding(false)} />}
      {inviting && <Invitation name={inviting} onClose={() => setInviting(undefined)} />}
      {revoking && (
        <FormDialog
          title={t("Revoke {name}", { name: revoking })}
          text={t("Every device that uses this key is signed out at once. This cannot be undone.")}
          submit={t("Revoke")}
          danger
          onSubmit={() => change("DELETE", keyUrl(revoking))}
          onClose={() => setRevoking(undefined)}
        />
      )}
    </>
  );
}

export function Keys() {
  return session.value?.locked ? <KeyList /> : <OpenServer />;
}
