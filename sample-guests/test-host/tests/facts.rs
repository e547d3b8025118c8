//! A fact under a key that the contract does not list would reach no guest.

#[test]
fn the_contract_lists_every_key() {
    let contract = include_str!("../../../wit/basics.wit");
    for agent in hookwell_footprints::ALL {
        for (key, _) in agent.facts {
            assert!(contract.contains(&format!("`{key}`")), "{}: {key}", agent.name);
        }
    }
}
